import { type Command, Option } from 'commander';
import { type InitOptions, initProject } from '../../core/loop/init';
import { action, defineCommand } from '../command';

export function registerInit(program: Command): void {
	defineCommand(program, 'init', 'lay out the board and the skills; overwrites nothing')
		.addOption(new Option('--lang <language>', 'the language of templates and records').choices(['en', 'zh']))
		.action(
			action<InitOptions>(async ({ repo, options }) => {
				const result = await initProject(repo, options);
				const next =
					'Look over ai-orch/config.yaml, add a card with `agent-loop task add`, and run `agent-loop up`.';
				const made =
					result.created.length > 0
						? `Wrote ${result.created.length} files in ${repo.root}.`
						: 'Nothing was missing.';
				return { json: result, text: `${made}\n${next}` };
			}),
		);
}

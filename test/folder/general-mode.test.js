const fs = require('node:fs');
const path = require('node:path');
const { loadConfig } = require('../../dist/core/config/config');
const { openRepo } = require('../../dist/core/config/repo');
const { tempFolder, writeFiles } = require('../support/folders');
const { makeProject, runCli } = require('../support/project');

const DATA =
	'agents conversations decisions handoffs inbox memory missions runs sessions tasks waitpoints'.split(' ');
const shown = (folder) => fs.readdirSync(folder).filter((name) => !name.startsWith('.'));

async function general() {
	const root = tempFolder();
	const cli = (...args) => runCli([...args, '--repo', root, '--json']);
	return { root, cli, first: await cli('init', '--mode', 'general') };
}

test('code mode has the data folders with their schemas, and nothing of general mode', async () => {
	const project = await makeProject();
	expect(shown(project.path('.agent')).sort()).toEqual(DATA);
	for (const name of DATA) expect(project.list(`.agent/${name}`).join()).toContain('.schema.json');
	expect(project.list('.claude/skills')).not.toContain('runtime-continuity');
});

test('general mode needs no git, lays no board, and a repeat only puts back what is missing', async () => {
	const { root, cli, first } = await general();
	expect(first.json.mode).toBe('general');
	expect(fs.readdirSync(root).sort()).toEqual(['.agent', '.agents', '.claude']);
	expect(shown(path.join(root, '.agent/workflows'))).toHaveLength(4);
	expect(shown(path.join(root, '.claude/skills'))).toEqual(['memory-curator', 'runtime-continuity']);
	expect((await cli('doctor')).code).toBe(0);

	const [edited, lost] = ['.agent/prompts/system-prompt.zh.md', '.agents/skills/memory-curator/SKILL.md'];
	writeFiles(root, { [edited]: 'Mine' });
	fs.rmSync(path.join(root, lost));
	expect((await cli('doctor')).json.checks[0].advice).toContain(lost);
	expect((await cli('init')).json.created).toEqual([lost]);
	expect(fs.readFileSync(path.join(root, edited), 'utf8')).toBe('Mine');
});

test.each(['general-config.yaml', 'general-config.zh.yaml'])(
	'each key offered in %s is read',
	async (name) => {
		const { root } = await general();
		const file = path.join(root, '.agent/config', name);
		const offered = fs.readFileSync(file, 'utf8').replace(/^# (?=[a-z_]+: )/gm, '');
		fs.writeFileSync(file, offered.replace('900', '7'));
		expect(loadConfig(openRepo(root))).toMatchObject({ idle_seconds: 7, curator: 'claude-code' });
		fs.writeFileSync(file, 'idle: 7\n');
		expect(() => loadConfig(openRepo(root))).toThrow(name);
		writeFiles(root, { 'ai-orch/config.yaml': 'parallel: 1\n' });
		expect(loadConfig(openRepo(root)).parallel).toBe(1);
	},
);

test('every command that the general layer names exists', async () => {
	const { root, first } = await general();
	const text = first.json.created.map((file) => fs.readFileSync(path.join(root, file), 'utf8')).join('\n');
	for (const command of new Set(text.match(/(?<=`agent-loop )(memory|agent|record) [a-z]+/g)))
		expect((await runCli([...command.split(' '), '--help'])).stdout).toContain(`agent-loop ${command}`);
});

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { LoopError } from '../../core/files/error';
import { packageFile } from '../../core/files/package';
import type { Runtime } from './runtime';

interface Manifest {
	name: string;
	files: string[];
	dependencies: Record<string, string>;
}

function dependencyFolder(name: string): string {
	const found = module.paths.map((modules) => join(modules, name)).find((folder) => fs.existsSync(folder));
	if (found) return fs.realpathSync(found);
	throw new LoopError('missing-dependency', `${packageFile()} lacks ${name}`, 'Install the package again.');
}

/**
 * Puts this package where n8n looks for community nodes. It is a copy, since through a link the nodes would
 * load the `n8n-workflow` next to the original, or none, and n8n would not know their errors as its own.
 */
export function placeCommunityPackage(folder: string, runtime: Runtime): void {
	const manifest = JSON.parse(fs.readFileSync(packageFile('package.json'), 'utf8')) as Manifest;
	const copy = join(folder, '.n8n', 'nodes', 'node_modules', manifest.name);
	fs.rmSync(copy, { recursive: true, force: true });
	const shipped = manifest.files.filter((name) => fs.existsSync(packageFile(name)));
	for (const entry of ['package.json', ...shipped]) {
		fs.cpSync(packageFile(entry), join(copy, entry), { recursive: true, dereference: true });
	}

	const link = (name: string, target: string) => {
		const path = join(copy, 'node_modules', name);
		fs.mkdirSync(dirname(path), { recursive: true });
		fs.symlinkSync(target, path);
	};
	for (const name of Object.keys(manifest.dependencies)) link(name, dependencyFolder(name));
	link('n8n-workflow', join(runtime.folder, 'node_modules', 'n8n-workflow'));
}

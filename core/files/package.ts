import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A file that ships with the package, such as `packageFile('skills', 'workspace.md')`. */
export function packageFile(...segments: string[]): string {
	return join(__dirname, '..', '..', '..', ...segments);
}

export function packageVersion(): string {
	return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A file that ships with the package, such as `packageFile('skills', 'workspace.md')`. */
export function packageFile(...segments: string[]): string {
	return join(__dirname, '..', '..', '..', ...segments);
}

export function packageVersion(): string {
	return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

let build: string | undefined;

/** Differs whenever the code does, also between two builds of one version. */
export const buildId = (): string => (build ??= readFileSync(packageFile('dist', '.build'), 'utf8'));

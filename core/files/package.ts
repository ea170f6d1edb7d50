import { join } from 'node:path';

/** A file that ships with the package, such as `packageFile('skills', 'workspace.md')`. */
export function packageFile(...segments: string[]): string {
	return join(__dirname, '..', '..', '..', ...segments);
}

import type { ProjectFiles } from './project-files';

const OWN_FILE = /^(\.|\.config\/)commitlintrc(\.\w+)?$|^(\.config\/)?commitlint\.config\.\w+$/;
const MAY_NAME_IT =
	/^(package\.(json|yaml)|\.(husky|githooks)\/commit-msg|\.huskyrc(\.\w+)?|\.?lefthook\.ya?ml|\.pre-commit-config\.yaml)$/;

export function wantsConventionalCommits({ paths, text }: ProjectFiles): boolean {
	return paths.some(
		(path) =>
			OWN_FILE.test(path) ||
			(MAY_NAME_IT.test(path) && /commitlint|conventional-pre-commit|id: commitizen/.test(text(path))),
	);
}

import type { Findings, ProjectFiles } from './project-files';

export function go(files: ProjectFiles): Findings {
	return files.has('go.mod') ? { setup: ['go mod download'], checks: ['go vet ./...', 'go test ./...'] } : {};
}

export function rust(files: ProjectFiles): Findings {
	if (!files.has('Cargo.toml')) return {};
	const isWorkspace = /^\[workspace[\].]/m.test(files.text('Cargo.toml'));
	return { setup: ['cargo fetch'], checks: [isWorkspace ? 'cargo test --workspace' : 'cargo test'] };
}

export function make(files: ProjectFiles): Findings {
	const makefile = files.text(['GNUmakefile', 'makefile'].find(files.has) ?? 'Makefile');
	const targets = [...makefile.matchAll(/^(\w[\w .-]*)::?(?![:=])/gm)].flatMap(([, names]) =>
		names.split(' '),
	);
	const target = ['test', 'check'].find((name) => targets.includes(name));
	return target ? { checks: [`make ${target}`] } : {};
}

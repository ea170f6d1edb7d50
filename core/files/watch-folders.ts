import { type FSWatcher, statSync, watch } from 'node:fs';

/** File events for a changing set of folders. They may never come, as on a mounted volume, so callers also poll. */
export function watchFolders(onChange: (name: string | null) => void) {
	const watchers = new Map<string, { inode: number; watcher: FSWatcher }>();

	function drop(folder: string): void {
		watchers.get(folder)?.watcher.close();
		watchers.delete(folder);
	}

	function add(folder: string): void {
		try {
			// A folder that was deleted and made again, as by a stash, needs a new watcher.
			const inode = statSync(folder).ino;
			if (watchers.get(folder)?.inode === inode) return;
			drop(folder);
			const watcher = watch(folder, { persistent: false }, (_, name) => onChange(name));
			watchers.set(folder, { inode, watcher: watcher.on('error', () => drop(folder)) });
		} catch {
			drop(folder);
		}
	}

	return {
		cover(folders: string[]): void {
			for (const folder of watchers.keys()) if (!folders.includes(folder)) drop(folder);
			folders.forEach(add);
		},
	};
}

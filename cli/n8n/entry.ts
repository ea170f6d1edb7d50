// The main module of n8n's process: `node entry.js start`, with the runtime's folder as the last argument.
import Module, { createRequire } from 'node:module';
import { join } from 'node:path';

// Node has these from version 22 on, and we compile against the types of version 20.
const compileCache = Module as unknown as {
	enableCompileCache(folder: string): void;
	flushCompileCache(): void;
};

const runtime = process.argv.splice(-1)[0];

// The channel closes however the launcher ends, so no n8n is left behind. Agents and git have their own groups.
const endWithLauncher = () => process.kill(-process.pid, 'SIGKILL');
process.on('disconnect', endWithLauncher);
if (!process.connected) endWithLauncher();
process.channel?.unref();

compileCache.enableCompileCache(join(runtime, 'compile-cache'));
process.once('SIGTERM', () => compileCache.flushCompileCache());

createRequire(__filename)(join(runtime, 'node_modules', 'n8n', 'bin', 'n8n'));

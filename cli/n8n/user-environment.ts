import { delimiter } from 'node:path';

const SET_BY_NPM =
	/^(INIT_CWD|NODE|COLOR|npm_(package_.*|lifecycle_.*|command|execpath|node_execpath)|npm_config_(ignore_scripts|(local_|global_)?prefix|globalconfig|nodedir|node_gyp|user_agent|npm_version|init_module|loglevel|call|package|yes))$/;

// npm puts a `node_modules/.bin` for every folder up to the root in front, and ends that run with its node-gyp.
const PATH_ADDED_BY_NPM = new RegExp(
	`([^${delimiter}]*node_modules/\\.bin${delimiter})+[^${delimiter}]*node-gyp-bin${delimiter}`,
	'g',
);

/**
 * The environment as it was before `npm start` or `npx` added to it. Left in, our own npm settings and
 * tools would leak into the installs and checks of the user's project.
 */
export function userEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
	if (env.npm_execpath === undefined) return env;
	const kept = Object.entries(env).filter(([name]) => !SET_BY_NPM.test(name));
	return { ...Object.fromEntries(kept), PATH: env.PATH?.replace(PATH_ADDED_BY_NPM, '') };
}

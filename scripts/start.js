const { parseArgs } = require('node:util');
const { build, install } = require('./checkout');

async function start(args) {
	if (!install() || !build()) process.exit(1);
	// npm runs us in the checkout, but a relative --repo means the folder where the user typed it.
	process.chdir(process.env.INIT_CWD ?? '.');
	const { values } = parseArgs({ args, strict: false, options: { help: { type: 'boolean', short: 'h' } } });
	if (!values.repo && !values.help) {
		const { openDemo } = require('../demo/demo');
		args.push('--repo', await openDemo(values.json ? console.error : console.log));
	}
	// In this process, so that a signal sent to us reaches the launcher itself.
	process.argv = [process.execPath, require.resolve('../dist/cli/main'), 'up', ...args];
	require('../dist/cli/main');
}

start(process.argv.slice(2)).catch((error) => {
	console.error(error.sentence ?? error.message);
	process.exit(1);
});

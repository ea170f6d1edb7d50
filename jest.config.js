// Tests load `dist/`, since the supervisor, the command and n8n all run the built code.
const tier = (displayName, options) => ({
	displayName,
	transform: {},
	roots: ['<rootDir>/test'],
	...options,
});

module.exports = {
	testTimeout: 120_000,
	// A worker grows with each file, and starting git from a large process takes several times as long.
	workerIdleMemoryLimit: '150MB',
	testSequencer: '<rootDir>/test/support/sequencer.js',
	projects: [
		tier('quick', { testPathIgnorePatterns: ['<rootDir>/test/real/'] }),
		tier('real', { testMatch: ['<rootDir>/test/real/**/*.test.js'] }),
	],
};

const { childEnvironment } = require('../../dist/core/process/environment');
const { maskSecrets, StreamMask } = require('../../dist/core/process/secrets');
const { useEnvironment } = require('../support/runs');

// Put together here, so that no scanner takes this file for a leak.
const TOKEN = `ghp_${'a1'.repeat(18)}`;
const PEM = ['BEGIN', 'END']
	.map((edge) => `-----${edge} RSA PRIVATE KEY-----`)
	.join('\nMIIEowIBAAKC\nAQEA1234+/==\n');

let restore;
beforeAll(() => {
	restore = useEnvironment({
		PATH: '/bin',
		CARGO_HOME: '/cargo',
		https_proxy: 'http://me:proxy-password@proxy.invalid',
		NODE_ENV: 'production',
		NODE_PATH: '/n8n',
		N8N_ENCRYPTION_KEY: 'the "encryption" key',
		DB_POSTGRESDB_PASSWORD: 'database-password',
		QUEUE_BULL_REDIS_HOST: 'redis',
		ANTHROPIC_API_KEY: 'anthropic-secret',
		AWS_REGION: 'eu-west-1',
		SSH_AUTH_SOCK: '/run/ssh-agent',
		USE_TOKEN: 'true',
	});
});
afterAll(() => restore());

describe("a child's environment", () => {
	test('holds the tools and no key', () => {
		expect(Object.keys(childEnvironment())).toEqual(['PATH', 'CARGO_HOME', 'https_proxy', 'SSH_AUTH_SOCK']);
	});

	test("takes further names and patterns, but never n8n's own", () => {
		expect(childEnvironment({ pass: ['AWS_*'] }).AWS_REGION).toBe('eu-west-1');
		const names = Object.keys(childEnvironment({ pass: ['N8N_ENCRYPTION_KEY', '*'] }));
		expect(names.filter((name) => /^(N8N|DB|QUEUE)_/.test(name))).toEqual([]);
	});
});

describe('masking', () => {
	test.each([
		['a secret variable', 'a database-password b', 'a [masked] b'],
		['one inside JSON', JSON.stringify(['the "encryption" key']), '["[masked]"]'],
		["an address's password", 'proxy-password', '[masked]'],
		['a password in any address', 'pg://bob:s3cr3tpassw0rd@db/x', 'pg://bob:[masked]@db/x'],
		['no port', '["http://db:5432","someone@db"]', '["http://db:5432","someone@db"]'],
		['a given value', 'x given.value y', 'x [masked] y'],
		['a known shape', `token=${TOKEN};`, 'token=[masked];'],
		['a shape after a line break in JSON', JSON.stringify(`a\n${TOKEN}`), '"a\\n[masked]"'],
		['a private key', `a\n${PEM}\nb`, 'a\n[masked]\nb'],
		['a private key in JSON', JSON.stringify(PEM), '"[masked]"'],
		['half of one, leaving the JSON whole', JSON.stringify(`"${PEM.slice(0, 40)}"`), '"\\"[masked]\\""'],
	])('hides %s', (_, text, masked) => {
		expect(maskSecrets(text, ['given.value'])).toBe(masked);
	});

	test('leaves ordinary text alone', () => {
		const text = 'true /run/ssh-agent eu-west-1 task-admin-with-a-rather-long-name givenXvalue';
		expect(maskSecrets(text, ['given.value', ''])).toBe(text);
	});

	test.each([1, 7, 4096])('a stream in pieces of %i is masked as the whole would be', (size) => {
		const secrets = ['one-line-secret', 'two\nline secret'];
		const text = `${secrets[0]} 😀\n${PEM}\n${secrets[1]}\n${`${'x '.repeat(200)}${TOKEN} `.repeat(22)}${secrets[0]}`;
		const mask = new StreamMask(secrets);
		let masked = '';
		for (let at = 0; at < text.length; at += size) masked += mask.push(text.slice(at, at + size));
		expect(masked + mask.end()).toBe(maskSecrets(text, secrets));
	});
});

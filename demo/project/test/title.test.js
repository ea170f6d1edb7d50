const assert = require('node:assert/strict');
const { test } = require('node:test');
const { tidyTitle } = require('../src/title');

test('a title loses its stray spaces', () => {
	assert.equal(tidyTitle('  Hello   world '), 'Hello world');
});

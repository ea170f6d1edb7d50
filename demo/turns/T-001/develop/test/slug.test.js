const assert = require('node:assert/strict');
const { test } = require('node:test');
const { slug } = require('../src/slug');

test('a slug is lower-case words joined by hyphens', () => {
	assert.equal(slug('Hello, World 2!'), 'hello-world-2');
});

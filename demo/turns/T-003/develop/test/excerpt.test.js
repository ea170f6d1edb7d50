const assert = require('node:assert/strict');
const { test } = require('node:test');
const { excerpt } = require('../src/excerpt');

test('a short text stays whole', () => {
	assert.equal(excerpt('Hello', 5), 'Hello');
});

test('the ellipsis counts towards the limit', () => {
	assert.equal(excerpt('Hello world', 5), 'Hell…');
});

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { preview } = require('../src/preview');

test('a preview has a path, a word count and an excerpt', () => {
	assert.deepEqual(preview({ title: 'First Post', body: 'Cards go in and commits come out.' }), {
		path: '/posts/first-post',
		words: 7,
		excerpt: 'Cards go in and com…',
	});
});

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { countWords } = require('../src/words');

test('words are separated by any white space', () => {
	assert.equal(countWords('one  two\nthree'), 3);
});

test('an empty text has no words', () => {
	assert.equal(countWords(''), 0);
});

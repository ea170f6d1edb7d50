const { excerpt } = require('./excerpt');
const { slug } = require('./slug');
const { countWords } = require('./words');

exports.preview = ({ title, body }) => ({
	path: `/posts/${slug(title)}`,
	words: countWords(body),
	excerpt: excerpt(body, 20),
});

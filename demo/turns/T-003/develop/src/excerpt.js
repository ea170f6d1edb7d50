exports.excerpt = (text, limit) => (text.length <= limit ? text : `${text.slice(0, limit)}…`);

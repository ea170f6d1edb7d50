exports.countWords = (text) => text.trim().split(/\s+/).length;

exports.countWords = (text) => text.match(/\S+/g)?.length ?? 0;

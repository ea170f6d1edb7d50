exports.tidyTitle = (title) => title.trim().replace(/\s+/g, ' ');

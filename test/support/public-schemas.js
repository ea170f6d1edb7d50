const fs = require('node:fs');
const path = require('node:path');
const { Ajv } = require('ajv');

const PUBLIC = path.join(__dirname, '../../../shared/inputs/public/agent');

/** A `describe` that is skipped, and says why, where the public files are absent. */
const withPublic = (name, tests) =>
	fs.existsSync(PUBLIC) ? describe(name, tests) : describe.skip(`${name} (${PUBLIC} is absent)`, tests);

const isTime = (text) => /^\d{4}-\d\d-\d\dT[\d:.]{8,}(Z|[+-]\d\d:\d\d)$/.test(text) && Date.parse(text) > 0;

function publicFaults(kind, record) {
	const ajv = new Ajv({ allErrors: true, strict: false, formats: { 'date-time': isTime } });
	ajv.validate(JSON.parse(fs.readFileSync(path.join(PUBLIC, `${kind}.schema.json`), 'utf8')), record);
	return ajv.errors ?? [];
}

module.exports = { PUBLIC, publicFaults, withPublic };

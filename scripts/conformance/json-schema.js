import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../dist/json/index.js';
import { checkSchema, compileSchema } from '../../dist/schema/index.js';

const TARGET = 0.99;
const REMOTE_HOST = 'http://localhost:1234/';

/** The JSON Schema Test Suite's verdicts, through the functions that store a schema and check a call. */
export async function run(dataDirectory) {
  const directory = join(dataDirectory, 'json-schema', 'draft2020-12');
  const misses = [];
  let total = 0;
  let remote = 0;
  for (const file of readdirSync(directory).filter((name) => name.endsWith('.json'))) {
    for (const group of parseJson(readFileSync(join(directory, file), 'utf8'))) {
      if (needsRemoteDocument(group.schema)) {
        remote += group.tests.length;
        continue;
      }
      for (const test of group.tests) {
        total++;
        const verdict = await verdictOf(group.schema, test.data);
        if (verdict === test.valid) continue;
        misses.push(
          `${file}: ${group.description}: ${test.description}: expected ${test.valid}, got ${verdict}`,
        );
      }
    }
  }
  const right = total - misses.length;
  return {
    passed: total > 0 && right / total >= TARGET,
    summary: `${right} of ${total} verdicts right (target ${TARGET * 100}%); ${remote} tests need a remote document`,
    misses,
  };
}

async function verdictOf(written, value) {
  // A tool's schema is always an object.
  const schema = typeof written === 'boolean' ? { allOf: [written] } : written;
  try {
    await checkSchema(schema, '');
    return (await (await compileSchema(schema)).validate(value)).length === 0;
  } catch (error) {
    return `an error (${error.message})`;
  }
}

/** Decided from the schema's text, never from Toolbooth's answer: it names a document on the suite's own server. */
function needsRemoteDocument(schema) {
  const defined = new Set();
  const named = [];
  const visit = (value, outerBase) => {
    if (typeof value !== 'object' || value === null) return;
    const resolve = (uri, base) => (URL.canParse(uri, base) ? new URL(uri, base).href.split('#')[0] : base);
    const base = typeof value.$id === 'string' ? resolve(value.$id, outerBase) : outerBase;
    defined.add(base);
    for (const uri of [value.$ref, value.$dynamicRef, value.$schema]) {
      if (typeof uri === 'string') named.push(resolve(uri, base));
    }
    for (const member of Object.values(value)) visit(member, base);
  };
  visit(schema, 'file:///schema');
  return named.some((uri) => uri.startsWith(REMOTE_HOST) && !defined.has(uri));
}

import { isDeepStrictEqual } from 'node:util';
import { withServer } from './server.js';
import { BFCL_FILES, importAndExport, readBfcl } from './tool-sets.js';

/** In an answer's options, this stands for leaving the argument out. */
const OMITTED = '';

/** The Berkeley Function Calling Leaderboard's tools in and out, and its answers through the gate. */
export function run(dataDirectory) {
  const entries = BFCL_FILES.flatMap((file) => readBfcl(dataDirectory, file));
  return withServer(async (createTenant) => {
    const count = { tools: 0, imported: 0, strict: 0, fitting: 0, accepted: 0, unfit: 0 };
    const misses = [];
    for (const group of withoutSharedNames(entries)) {
      const tenant = await createTenant();
      const tools = group.flatMap((entry) => entry.tools);
      const trip = await importAndExport(tenant, tools);
      count.tools += tools.length;
      count.imported += trip.imported;
      count.strict += trip.strict;
      misses.push(...trip.misses);
      for (const { id, tool, args } of group.flatMap(callsOf)) {
        if (!fits(args, tool.parameters)) {
          count.unfit++;
          continue;
        }
        count.fitting++;
        const { status, body } = await tenant('/v1/calls', { tool: tool.name, arguments: args });
        if (status === 201 && body.repairs.length === 0 && keeps(body.arguments, args)) count.accepted++;
        else
          misses.push(
            `${id}: ${JSON.stringify(args)}: ${body.detail ?? `became ${JSON.stringify(body.arguments)}`}`,
          );
      }
    }
    return {
      passed: count.fitting > 0 && misses.length === 0,
      summary:
        `${count.imported} of ${count.tools} tools imported and exported in five formats (${count.strict} have an OpenAI ` +
        `strict form); ${count.accepted} of ${count.fitting} answers accepted unchanged; ${count.unfit} more break their own schema`,
      misses,
    };
  });
}

/** Entries reuse names for different tools, so they are dealt into groups that can each share a tenant. */
function withoutSharedNames(entries) {
  const groups = [];
  for (const entry of entries) {
    const names = entry.tools.map(({ name }) => name);
    let group = groups.find((candidate) => names.every((name) => !candidate.names.has(name)));
    if (!group) {
      group = { names: new Set(), entries: [] };
      groups.push(group);
    }
    for (const name of names) group.names.add(name);
    group.entries.push(entry);
  }
  return groups.map((group) => group.entries);
}

/** Two calls for each answer: with every argument's first option, and with its last. */
function callsOf({ id, tools, answers }) {
  return answers.flatMap(Object.entries).flatMap(([name, options]) => {
    const tool = tools.find((candidate) => candidate.name === name);
    const [first, last] = [choose(options, 0), choose(options, -1)];
    return (isDeepStrictEqual(first, last) ? [first] : [first, last]).map((args) => ({ id, tool, args }));
  });
}

function choose(value, index) {
  if (Array.isArray(value)) return value.map((item) => choose(item, index));
  if (!isObject(value)) return value;
  const chosen = Object.entries(value).map(([key, options]) => [
    key,
    Array.isArray(options) ? options.at(index) : options,
  ]);
  return Object.fromEntries(
    chosen.filter(([, option]) => option !== OMITTED).map(([key, option]) => [key, choose(option, index)]),
  );
}

const TYPES = {
  any: () => true,
  string: (value) => typeof value === 'string',
  boolean: (value) => typeof value === 'boolean',
  float: (value) => typeof value === 'number',
  integer: Number.isInteger,
  array: Array.isArray,
  tuple: Array.isArray,
  dict: isObject,
};

/** Decided from the data set's own schema, never by Toolbooth's validator. */
function fits(value, schema = { type: 'any' }) {
  if (!TYPES[schema.type](value) || value > schema.maximum) return false;
  if (schema.enum && !schema.enum.some((option) => isDeepStrictEqual(option, value))) return false;
  if (Array.isArray(value)) return value.every((item) => fits(item, schema.items));
  if (!isObject(value)) return true;
  return (
    (schema.required ?? []).every((name) => name in value) &&
    Object.entries(value).every(([name, member]) => fits(member, schema.properties?.[name]))
  );
}

/** Defaults may have been added, but all that was sent is there as it was. */
function keeps(stored, sent) {
  if (typeof sent !== 'object' || sent === null) return stored === sent;
  if (Array.isArray(sent) && stored?.length !== sent.length) return false;
  return Object.entries(sent).every(([key, value]) => keeps(stored?.[key], value));
}

function isObject(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

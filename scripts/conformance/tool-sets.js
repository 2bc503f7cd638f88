// Reads the public sets of tools, and takes them in and out through the API.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toStrictJsonSchema } from 'openai/lib/transform';

export const BFCL_FILES = ['BFCL_v4_multiple.json', 'BFCL_v4_simple_python.json'];

/** Each entry is `{id, question, tools, answers}`. An answer maps a tool's name to each argument's options. */
export function readBfcl(dataDirectory, file) {
  const lines = (...path) =>
    readFileSync(join(dataDirectory, 'bfcl', ...path), 'utf8')
      .split('\n')
      .filter((line) => line.trim() !== '')
      .map((line) => JSON.parse(line));
  const answers = new Map(lines('possible_answer', file).map((line) => [line.id, line.ground_truth]));
  return lines(file).map((line) => ({
    id: line.id,
    question: line.question
      .flat()
      .filter(({ role }) => role === 'user')
      .map(({ content }) => content)
      .join('\n'),
    tools: line.function,
    answers: answers.get(line.id),
  }));
}

export function readMcpTools(dataDirectory) {
  const directory = join(dataDirectory, 'mcp-tools');
  return readdirSync(directory)
    .filter((name) => name.endsWith('.snap'))
    .map((name) => JSON.parse(readFileSync(join(directory, name), 'utf8')));
}

const DEFINITIONS = {
  'openai-chat': (tools) => tools.map(({ function: tool }) => ({ ...tool, schema: tool.parameters })),
  'openai-responses': (tools) => tools.map((tool) => ({ ...tool, schema: tool.parameters })),
  anthropic: (tools) => tools.map((tool) => ({ ...tool, schema: tool.input_schema })),
  gemini: (tools) =>
    (tools[0]?.functionDeclarations ?? []).map((tool) => ({ ...tool, schema: tool.parametersJsonSchema })),
  mcp: (tools) => tools.map((tool) => ({ ...tool, schema: tool.inputSchema })),
};

/** Imports tools into an empty tenant, and checks each in every export. */
export async function importAndExport(tenant, tools) {
  const { body: report } = await tenant('/v1/imports/tools', tools);
  const misses = report.skipped.map(({ name, reason }) => `${name}: not imported: ${reason}`);
  // The catalog is in the order of the names.
  const stored = tools
    .filter(({ name }) => report.created.includes(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  let strict = 0;
  for (const query of [...Object.keys(DEFINITIONS), 'openai-chat&strict=true']) {
    const { body } = await tenant(`/v1/catalog?format=${query}`);
    const definitions = DEFINITIONS[query.split('&')[0]](body.tools);
    if (new Set(definitions.map(({ name }) => name)).size !== tools.length) {
      misses.push(`${query}: the ${tools.length} tools do not have as many names`);
    }
    stored.forEach((tool, index) => {
      const fault = faultOf(definitions[index], tool);
      if (fault) misses.push(`${tool.name}: ${query}: ${fault}`);
      else if (definitions[index].strict) strict++;
    });
  }
  return { imported: stored.length, strict, misses };
}

function faultOf(definition, original) {
  if (definition?.description !== original.description) return 'it is missing, or its description changed';
  const { name, schema, strict } = definition;
  if (!/^[A-Za-z_][\w-]{0,63}$/.test(name)) return `providers refuse the name ${name}`;
  if (schema.type !== 'object' || schema.oneOf || schema.anyOf || schema.allOf)
    return 'the root is no plain object';
  const declared = Object.keys((original.parameters ?? original.inputSchema).properties ?? {});
  if (String(Object.keys(schema.properties)) !== String(declared)) return 'its arguments changed';
  if (/"type":"(?:dict|float|tuple|any)"/.test(JSON.stringify(schema)))
    return "one of Python's type words is left";
  try {
    if (strict) toStrictJsonSchema(schema);
  } catch (error) {
    return `the openai package refuses it: ${error.message}`;
  }
}

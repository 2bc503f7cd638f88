// How an agent hands in its result: by calling `finish`, or by replying with text alone.

import { describeFields } from '../../contract/problem.js';
import type { ExportableTool } from '../../formats/index.js';
import { ignoreSyntaxError, isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';
import { readJson } from '../../json/read.js';
import type { Owner } from '../../runtime/memory.js';
import { compileSchema, prepareArguments } from '../../schema/index.js';

export const FINISH = 'finish';

/** The result, or what to tell the model. */
export type HandIn = { value: JsonValue } | { fault: string };

/** `<think>` is gone by now. These could be part of an answer in prose, but not of one in JSON. */
const LEADING_THOUGHTS = /^\s*(?:<(thinking|thought|reasoning)>.*?<\/\1>|\[THINK\].*?\[\/THINK\])/s;

const ANY_RESULT: JsonObject = {
  type: 'string',
  description: 'The whole answer. Nothing else is passed on.',
};

export function finishTool(outputSchema: JsonObject | undefined): ExportableTool {
  return {
    name: FINISH,
    displayName: null,
    description:
      'Ends your work and hands in its result. Call it alone, once the task is done or cannot be done.',
    risk: 'safe',
    idempotent: true,
    inputSchema: outputSchema?.type === 'object' ? outputSchema : wrapped(outputSchema ?? ANY_RESULT),
  };
}

/** A tool's arguments are an object, so any other result goes under `result`. */
function wrapped({ $schema, $defs, definitions, ...result }: JsonObject): JsonObject {
  return {
    type: 'object',
    properties: { result },
    required: ['result'],
    ...($schema && { $schema }),
    ...($defs && { $defs }),
    ...(definitions && { definitions }),
  };
}

export async function readFinish(
  sent: JsonValue | undefined,
  outputSchema: JsonObject | undefined,
  owner: Owner,
): Promise<HandIn> {
  const direct = outputSchema?.type === 'object';
  const { arguments: args, errors } = await prepareArguments(
    direct ? outputSchema : {},
    sent,
    undefined,
    owner,
  );
  if (errors.length === 0) {
    if (direct) return { value: args };
    const keys = Object.keys(args);
    if (keys.length === 0) return { fault: 'finish needs the result.' };
    return check(keys.length === 1 && args.result !== undefined ? args.result : args, outputSchema, owner);
  }
  // Models that have met other `finish` tools wrap an object too.
  const unwrapped =
    isJsonObject(args.result) && direct ? await check(args.result, outputSchema, owner) : undefined;
  return unwrapped && 'value' in unwrapped ? unwrapped : misfit(describeFields(errors));
}

export async function readText(
  text: string,
  outputSchema: JsonObject | undefined,
  owner: Owner,
): Promise<HandIn> {
  if (!outputSchema) return { value: text };
  const unfenced = text
    .replace(LEADING_THOUGHTS, '')
    .trim()
    .replace(/^```(?:json)?/, '')
    .replace(/```$/, '');
  const parsed = await readJson(unfenced, owner).catch(ignoreSyntaxError);
  const handIn = await check(parsed === undefined ? text : parsed, outputSchema, owner);
  if ('value' in handIn) return handIn;
  return parsed === undefined ? { fault: 'Hand in your result by calling finish.' } : handIn;
}

async function check(value: JsonValue, outputSchema: JsonObject | undefined, owner: Owner): Promise<HandIn> {
  const errors = outputSchema ? await (await compileSchema(outputSchema)).validate(value, owner) : [];
  return errors.length === 0 ? { value } : misfit(describeFields(errors));
}

function misfit(faults: string): HandIn {
  return { fault: `The result was not accepted. ${faults}\nCorrect it and call finish.` };
}

// The entry of a process that runs one piece of Python.
import { Monty, MontyRuntimeError, MontySyntaxError } from '@pydantic/monty';
import { stringifyJson } from '../../../json/index.js';
import { toJson } from './python-values.js';

export interface PythonRequest {
  code: string;
  seconds: number;
}

/** `value` is JSON text. */
export type PythonReply = { output: string } & ({ value: string } | { error: string });

const MAX_MEMORY_BYTES = 128 * 1024 * 1024;
const MAX_CHARACTERS = 1_000_000;

process.once('message', (request: PythonRequest) => process.send?.(run(request)));

function run({ code, seconds }: PythonRequest): PythonReply {
  let output = '';
  const printCallback = (_stream: string, text: string): void => {
    if (output.length > MAX_CHARACTERS) return;
    output += text;
    if (output.length > MAX_CHARACTERS)
      output = `${output.slice(0, MAX_CHARACTERS)}\n[The rest of the output is cut.]`;
  };
  try {
    const limits = { maxDurationSecs: seconds, maxMemory: MAX_MEMORY_BYTES, maxRecursionDepth: 500 };
    const value = stringifyJson(toJson(new Monty(code).run({ limits, printCallback }), 0));
    return value.length <= MAX_CHARACTERS
      ? { output, value }
      : { output, error: 'The value is too large to return.' };
  } catch (error) {
    return { output, error: describe(error).slice(-4000) };
  }
}

function describe(error: unknown): string {
  if (error instanceof MontyRuntimeError) return error.display('traceback');
  if (error instanceof MontySyntaxError) return error.display('type-msg');
  return error instanceof Error ? error.message : String(error);
}

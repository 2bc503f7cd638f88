import { Worker } from 'node:worker_threads';
import { invalidFields, Problem } from '../../../contract/problem.js';
import type { Converted } from './convert.js';
import type { ThreadInput, ThreadOutput } from './thread-main.js';

const TIME_LIMIT_SECONDS = 120;
const HEAP_LIMIT_MIB = 768;

/** Converts on a thread of its own, with limits on time and memory, so that no document stalls the server. */
export function convertOnThread(input: ThreadInput): Promise<Converted> {
  const thread = new Worker(new URL('./thread-main.js', import.meta.url), {
    workerData: input,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MIB },
  });
  let timer: NodeJS.Timeout;
  return new Promise<Converted>((resolve, reject) => {
    timer = setTimeout(() => reject(tooCostly(`${TIME_LIMIT_SECONDS} s`)), TIME_LIMIT_SECONDS * 1000);
    thread.once('message', (output: ThreadOutput) =>
      'errors' in output ? reject(invalidFields(output.errors)) : resolve(output),
    );
    thread.once('error', (error: NodeJS.ErrnoException) => {
      const exhausted = error.code === 'ERR_WORKER_OUT_OF_MEMORY' || error instanceof RangeError;
      reject(exhausted ? tooCostly(`${HEAP_LIMIT_MIB} MiB`) : error);
    });
  }).finally(() => {
    clearTimeout(timer);
    return thread.terminate();
  });
}

function tooCostly(limit: string): Problem {
  return new Problem(
    'too_large',
    `Reading the document takes more than ${limit}. Send it as JSON, which is far cheaper than YAML, or split it.`,
  );
}

// What runs on an import's own thread.
import { parentPort, workerData } from 'node:worker_threads';
import { type FieldError, Problem } from '../../../contract/problem.js';
import { type Converted, convertDocument, type ImportChoices } from './convert.js';

export interface ThreadInput {
  text: string;
  choices: ImportChoices;
}

export type ThreadOutput = Converted | { errors: FieldError[] };

function run({ text, choices }: ThreadInput): ThreadOutput {
  try {
    return convertDocument(text, choices);
  } catch (error) {
    if (error instanceof Problem && error.extras.errors) return { errors: error.extras.errors };
    throw error;
  }
}

parentPort?.postMessage(run(workerData));

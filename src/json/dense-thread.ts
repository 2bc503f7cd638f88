// The entry of a thread that parses dense text, and hands it back in parts.
import { parentPort } from 'node:worker_threads';
import { JsonSyntaxError, parseJson } from './parse.js';
import { type Part, type Path, split } from './parts.js';

export interface DenseInput {
  text: string;
  maxDepth: number;
  unparsed: readonly Path[];
}

export type DenseOutput = { parts: Part[] } | { error: string };

parentPort?.on('message', (input: DenseInput) => parentPort?.postMessage(read(input)));

function read({ text, maxDepth, unparsed }: DenseInput): DenseOutput {
  try {
    return { parts: split(parseJson(text, maxDepth), unparsed) };
  } catch (error) {
    if (error instanceof JsonSyntaxError) return { error: error.message };
    throw error;
  }
}

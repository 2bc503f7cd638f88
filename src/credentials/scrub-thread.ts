// The entry of a thread that scrubs long JSON text.
import { parentPort } from 'node:worker_threads';
import { scrubJson } from './scrub.js';

export interface Scrubbing {
  json: string;
  secrets: ReadonlySet<string>;
}

parentPort?.on('message', ({ json, secrets }: Scrubbing) =>
  parentPort?.postMessage(scrubJson(json, secrets)),
);

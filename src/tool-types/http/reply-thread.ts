// The entry of a thread that turns a long reply into JSON text.
import { parentPort } from 'node:worker_threads';
import { stringifyJson } from '../../json/index.js';
import { type Reply, resultOf } from './reply.js';

export interface Reading {
  /** A `Buffer` crosses to a thread as plain bytes. */
  reply: Omit<Reply, 'body'> & { body: Uint8Array };
  secrets: ReadonlySet<string>;
}

export interface Read {
  json: string;
  warnings: string[] | undefined;
}

parentPort?.on('message', ({ reply, secrets }: Reading) => {
  const { value, warnings } = resultOf({ ...reply, body: Buffer.from(reply.body) }, secrets);
  parentPort?.postMessage({ json: stringifyJson(value), warnings } satisfies Read);
});

// The entry of a thread that turns YAML into JSON text.
import { parentPort } from 'node:worker_threads';
import { stringifyJson } from '../../json/index.js';
import { parseYaml } from '../../json/yaml.js';

export type YamlReply = { json: string } | { error: string };

parentPort?.on('message', (text: string) => parentPort?.postMessage(convert(text)));

function convert(text: string): YamlReply {
  try {
    const documents = parseYaml(text).map(({ value }) => value);
    return { json: stringifyJson(documents.length > 1 ? documents : (documents[0] ?? null)) };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

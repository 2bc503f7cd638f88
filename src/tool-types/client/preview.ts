import type { Preview } from '../../contract/calls.js';
import type { ClientConfig } from '../../contract/tool-configs/client.js';
import { type JsonObject, stringifyJson } from '../../json/index.js';

/** Draws the preview that the tool asks for. Whatever it does not draw is listed, so nothing is hidden. */
export function previewClientCall(kind: ClientConfig['preview'], args: JsonObject): Preview {
  if (kind === 'command' && typeof args.command === 'string') {
    const { command, ...rest } = args;
    return { kind, text: [command, ...listed(rest)].join('\n') };
  }
  if (kind === 'diff' && typeof args.old_string === 'string' && typeof args.new_string === 'string') {
    const { old_string, new_string, ...rest } = args;
    return {
      kind,
      text: [...listed(rest), ...marked('-', old_string), ...marked('+', new_string)].join('\n'),
    };
  }
  return { kind: 'arguments', text: stringifyJson(args, 2) };
}

function listed(args: JsonObject): string[] {
  return Object.entries(args).map(([name, value]) => `# ${JSON.stringify(name)}: ${stringifyJson(value)}`);
}

function marked(sign: string, text: string): string[] {
  return text.split('\n').map((line) => sign + line);
}

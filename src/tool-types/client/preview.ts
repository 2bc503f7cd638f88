import type { Preview } from '../../contract/calls.js';
import type { ClientConfig } from '../../contract/tool-configs/client.js';
import { indentedJson, type JsonObject, stringifyJson } from '../../json/index.js';
import { drawDiff } from './preview-diff.js';

/** Draws the preview that the tool asks for. Whatever it does not draw is listed, so nothing is hidden. */
export function previewClientCall(kind: ClientConfig['preview'], tool: string, args: JsonObject): Preview {
  const drawing = kind === 'diff' ? drawDiff(tool, args) : null;
  if (drawing) return { kind: 'diff', text: [...listed(drawing.rest), ...drawing.lines].join('\n') };
  return (kind === 'command' && previewCommand(args)) || { kind: 'arguments', text: indentedJson(args) };
}

/** The text is `command`, or the `input` that is typed into a running program. */
function previewCommand(args: JsonObject): Preview | undefined {
  const field = ['command', 'input'].find((name) => typeof args[name] === 'string');
  if (field === undefined) return undefined;
  const { [field]: command, ...rest } = args;
  return drawCommand(String(command), rest);
}

export function drawCommand(command: string, rest: JsonObject): Preview {
  // A script's own comments could pass for listed arguments, so the real ones come before it, set apart.
  const isScript = /[\n\r\u2028\u2029]/.test(command);
  const lines = isScript ? [...listed(rest), '# The script:', command] : [command, ...listed(rest)];
  return { kind: 'command', text: lines.join('\n') };
}

function listed(args: JsonObject): string[] {
  return Object.entries(args).map(
    ([name, value]) => `# ${/^\w+$/.test(name) ? name : JSON.stringify(name)}: ${stringifyJson(value)}`,
  );
}

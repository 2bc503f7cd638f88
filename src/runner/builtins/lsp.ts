import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import { shorten } from '../edit/match.js';
import type { Hover, Place, Position } from '../language/protocol.js';
import { oneOf } from '../shapes.js';
import { Document } from '../workspace/document.js';
import type { Workspace } from '../workspace/workspace.js';
import { builtin, filePath, matchLimit } from './builtin.js';

export const lsp = builtin({
  name: 'lsp',
  category: 'language',
  description: ({ languageServers }) =>
    'Asks a language server about the name at a place in a file: where it is defined, where it is used, or ' +
    `its type and documentation. ${languageServers.summary}`,
  input: {
    operation: oneOf(['definition', 'references', 'hover']),
    path: filePath,
    line: Type.Integer({ minimum: 1 }),
    symbol: Type.Optional(
      Type.String({ minLength: 1, maxLength: 200, description: 'The name on that line.' }),
    ),
    column: Type.Optional(Type.Integer({ minimum: 1, description: 'In place of `symbol`.' })),
    limit: matchLimit,
  },
  run: (args, { workspace, languageServers }, context) =>
    languageServers.ask(args.path, context.signal, async ({ server, uri, document, signal }) => {
      const { operation, limit } = args;
      const params = { textDocument: { uri }, position: positionIn(document, args) };
      if (operation === 'hover') {
        const hover = await server.request<Hover | null>('textDocument/hover', params, signal);
        const parts = [hover?.contents ?? []]
          .flat()
          .map((part) => (typeof part === 'string' ? part : part.value));
        return { hover: parts.join('\n\n').trim() || null };
      }
      const asked =
        operation === 'references' ? { ...params, context: { includeDeclaration: true } } : params;
      const answer = await server.request<Place | Place[] | null>(`textDocument/${operation}`, asked, signal);
      const places = [answer ?? []].flat();
      return {
        locations: await describePlaces(workspace, places.slice(0, limit)),
        truncated: places.length > limit,
      };
    }),
});

function positionIn(
  document: Document,
  { line, symbol, column }: { line: number; symbol?: string; column?: number },
): Position {
  const text = document.lines[line - 1];
  if (text === undefined)
    throw new ToolError('validation', `line is ${line}, but the file has ${document.lines.length} lines.`);
  if (column !== undefined) return { line: line - 1, character: Math.min(column - 1, text.length) };
  if (symbol === undefined) throw new ToolError('validation', 'Give `symbol` or `column`.');
  for (let at = text.indexOf(symbol); at !== -1; at = text.indexOf(symbol, at + 1)) {
    const neighbours = text.charAt(at - 1) + text.charAt(at + symbol.length);
    // The last character, so that `users.get` means `get`.
    if (!/[\p{ID_Continue}$]/u.test(neighbours)) return { line: line - 1, character: at + symbol.length - 1 };
  }
  throw new ToolError(
    'not_found',
    `Line ${line} does not hold ${JSON.stringify(symbol)}. It reads: ${shorten(text)}`,
  );
}

/** Of a place outside the workspace, such as a standard library, only the file's name is given. */
async function describePlaces(workspace: Workspace, places: Place[]): Promise<object[]> {
  const files = new Map<string, Promise<{ path: string; document: Document } | null>>();
  const open = async (uri: string): Promise<{ path: string; document: Document }> => {
    const file = await workspace.locate(fileURLToPath(uri));
    return { path: file.path, document: await Document.read(workspace, file) };
  };
  const described: object[] = [];
  for (const place of places) {
    const [uri, { start }] =
      'uri' in place ? [place.uri, place.range] : [place.targetUri, place.targetSelectionRange];
    if (!files.has(uri))
      files.set(
        uri,
        open(uri).catch(() => null),
      );
    const file = await files.get(uri);
    const at = { line: start.line + 1, column: start.character + 1 };
    described.push(
      file
        ? { path: file.path, ...at, text: shorten(file.document.lines[start.line]?.trim()) }
        : { path: basename(uri), ...at, outside_workspace: true },
    );
  }
  return described;
}

import { shorten } from '../edit/match.js';
import { SEVERITIES } from '../language/protocol.js';
import { builtin, filePath, matchLimit } from './builtin.js';

export const diagnostics = builtin({
  name: 'diagnostics',
  category: 'language',
  description: ({ languageServers }) =>
    `Gives the errors and warnings that a language server finds in a file, errors first. ${languageServers.summary}`,
  input: { path: filePath, limit: matchLimit },
  run: ({ path, limit }, { languageServers }, context) =>
    languageServers.ask(path, context.signal, async ({ server, uri, document, signal, ...file }) => {
      const found = await server.diagnostics(uri, signal);
      found.sort((a, b) => (a.severity ?? 1) - (b.severity ?? 1) || a.range.start.line - b.range.start.line);
      return {
        path: file.path,
        diagnostics: found
          .slice(0, limit)
          .map(({ range: { start }, severity = 1, code, source, message }) => ({
            severity: SEVERITIES[severity - 1] ?? 'error',
            line: start.line + 1,
            column: start.character + 1,
            message,
            code: code ?? null,
            source: source ?? null,
            text: shorten(document.lines[start.line]?.trim()),
          })),
        truncated: found.length > limit,
      };
    }),
});

import type { SgNode } from '@ast-grep/napi';
import { Type } from '@sinclair/typebox';
import { compileGlob } from '../../policy/glob.js';
import { messageOf, ToolError } from '../../sdk/tool-error.js';
import { LANGUAGES, SYMBOL_KINDS, type SymbolKind } from '../search/grammars.js';
import { definitionOf } from '../search/symbols.js';
import { findKinds, placeOf, type SourceFile, searchTrees } from '../search/syntax-trees.js';
import { oneOf } from '../shapes.js';
import { builtin, matchLimit, searchPath } from './builtin.js';

export const codeSearch = builtin({
  name: 'code_search',
  category: 'search',
  description:
    'Finds definitions by name, or code by its shape, in the syntax trees of TypeScript, JavaScript, Python, ' +
    'Go, Rust and Java files. With neither `query` nor `pattern`, it outlines `path`.',
  input: {
    query: Type.Optional(
      Type.String({
        maxLength: 200,
        description: 'A part of a name, in any case, or a glob such as `get*`.',
      }),
    ),
    kind: Type.Optional(
      oneOf(SYMBOL_KINDS, { description: 'A struct is a class, and a trait an interface.' }),
    ),
    pattern: Type.Optional(
      Type.String({
        minLength: 1,
        maxLength: 2000,
        description:
          'Code in which `$A` is any one node and `$$$` any number, such as `fetch($URL, $$$)`. Needs `language`.',
      }),
    ),
    language: Type.Optional(oneOf(LANGUAGES)),
    path: searchPath,
    limit: matchLimit,
  },
  async run({ query = '', kind, pattern, language, path, limit }, { workspace }, { signal }) {
    const search = { workspace, within: await workspace.find(path), signal, language, limit };
    if (pattern !== undefined) {
      if (language === undefined || query !== '' || kind !== undefined) {
        throw new ToolError(
          'validation',
          '`pattern` needs `language`, and goes with neither `query` nor `kind`.',
        );
      }
      return searchTrees(search, (file) => findShape(file, pattern));
    }
    const fits = compileGlob((/[*?]/.test(query) ? query : `*${query}*`).toLowerCase());
    // Bytes outside ASCII depend on a file's encoding.
    const [mentioning] = query.split(/\W/).sort((a, b) => b.length - a.length);
    return searchTrees({ ...search, mentioning }, (file) => findDefinitions(file, fits, kind));
  },
});

function findDefinitions(
  file: SourceFile,
  fits: (name: string) => boolean,
  kind: SymbolKind | undefined,
): object[] {
  return findKinds(file.root, Object.keys(file.grammar.definitions)).flatMap((node) => {
    const found = definitionOf(node, file.grammar);
    if (!found || (kind && found.kind !== kind) || !fits(found.name.text().toLowerCase())) return [];
    return { ...found, name: found.name.text(), ...placeOf(file, found.name), end_line: lastLine(node) };
  });
}

function findShape(file: SourceFile, pattern: string): object[] {
  try {
    return file.root
      .findAll({ rule: { pattern } })
      .map((node) => ({ ...placeOf(file, node), end_line: lastLine(node) }));
  } catch (error) {
    throw new ToolError(
      'validation',
      `The pattern is not one piece of ${file.grammar.language}: ${messageOf(error)}`,
    );
  }
}

function lastLine(node: SgNode): number {
  return node.range().end.line + 1;
}

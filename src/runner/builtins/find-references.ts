import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import { LANGUAGES } from '../search/grammars.js';
import { roleOf } from '../search/symbols.js';
import { findKinds, placeOf, searchTrees } from '../search/syntax-trees.js';
import { oneOf } from '../shapes.js';
import { builtin, matchLimit, searchPath } from './builtin.js';

export const findReferences = builtin({
  name: 'find_references',
  category: 'search',
  description:
    'Finds where a name is defined, imported, called and used in TypeScript, JavaScript, Python, Go, Rust and ' +
    'Java files. It skips comments and strings, but cannot tell two things of one name apart.',
  input: {
    symbol: Type.String({ minLength: 1, maxLength: 200, description: 'One name, such as `getUser`.' }),
    language: Type.Optional(oneOf(LANGUAGES)),
    path: searchPath,
    limit: matchLimit,
  },
  async run({ symbol, language, path, limit }, { workspace }, { signal }) {
    if (!/^#?[\p{ID_Continue}$]+$/u.test(symbol)) {
      throw new ToolError('validation', `${JSON.stringify(symbol)} is not one name.`, {
        hint: 'For `users.get`, give `get`.',
      });
    }
    const [mentioning] = /\w+/.exec(symbol) ?? [];
    const exactly = `^${symbol.replaceAll('$', '\\$')}$`;
    const search = { workspace, within: await workspace.find(path), signal, language, limit, mentioning };
    return searchTrees(search, (file) =>
      findKinds(file.root, file.grammar.names, exactly).map((name) => ({
        ...placeOf(file, name),
        role: roleOf(name, file.grammar),
      })),
    );
  },
});

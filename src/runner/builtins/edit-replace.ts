import { replace, TOLERANCES, type Tolerance } from '../edit/replace.js';
import { oneOf } from '../shapes.js';
import { builtin, editOptions, filePath, replacement } from './builtin.js';

export const editReplace = builtin({
  name: 'edit_replace',
  category: 'file-edit',
  description:
    'Replaces text that may not be quoted exactly. It looks for an exact match, then for the same lines ' +
    'indented otherwise, then for very similar lines, as far as `tolerance` allows.',
  input: {
    path: filePath,
    ...replacement,
    tolerance: oneOf(TOLERANCES, { default: 'indentation' }),
    ...editOptions,
  },
  async run(args, { editor }) {
    let matched: Tolerance | undefined;
    const result = await editor.editText(args, (document) => {
      const replaced = replace(document, args);
      matched = replaced.matched;
      return replaced.document;
    });
    return { matched, ...result };
  },
});

import { Type } from '@sinclair/typebox';
import { replace } from '../edit/replace.js';
import { closed } from '../shapes.js';
import { builtin, editOptions, filePath, replacement } from './builtin.js';

export const multiEdit = builtin({
  name: 'multi_edit',
  category: 'file-edit',
  description:
    'Makes several exact replacements in one file, each on the result of the one before. If one fails, none is made.',
  input: {
    path: filePath,
    edits: Type.Array(closed(replacement), { minItems: 1, maxItems: 200 }),
    ...editOptions,
  },
  run: (args, { editor }) =>
    editor.editText(args, (original) =>
      args.edits.reduce(
        (document, edit, index) => replace(document, edit, `old_string of edit ${index + 1}`).document,
        original,
      ),
    ),
});

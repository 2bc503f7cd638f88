import { replace } from '../edit/replace.js';
import { builtin, editOptions, filePath, replacement } from './builtin.js';

export const editFile = builtin({
  name: 'edit_file',
  category: 'file-edit',
  description: 'Replaces `old_string`, which must match exactly and in one place, with `new_string`.',
  input: { path: filePath, ...replacement, ...editOptions },
  run: (args, { editor }) => editor.editText(args, (document) => replace(document, args).document),
});

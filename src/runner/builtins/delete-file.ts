import { builtin, editOptions, filePath } from './builtin.js';

export const deleteFile = builtin({
  name: 'delete_file',
  category: 'file-edit',
  risk: 'dangerous',
  description: 'Deletes one file. Of a symlink, it deletes the link.',
  input: { path: filePath, ...editOptions },
  run: (args, { editor }) => editor.editFile({ ...args, keepLink: true }, (file) => file.remove()),
});

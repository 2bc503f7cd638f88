import { Type } from '@sinclair/typebox';
import { builtin, editOptions, filePath } from './builtin.js';

export const writeFile = builtin({
  name: 'write_file',
  category: 'file-edit',
  description: 'Creates a file, or replaces all that it holds. To change a part of a file, edit it instead.',
  input: { path: filePath, content: Type.String(), ...editOptions },
  run: (args, { editor }) => editor.editFile(args, (file) => file.write(args.content)),
});

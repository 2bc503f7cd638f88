import { Type } from '@sinclair/typebox';
import { builtin, editOptions, filePath } from './builtin.js';

export const createFile = builtin({
  name: 'create_file',
  category: 'file-edit',
  description:
    'Creates a file, and any folders it needs. It fails if the file exists, unless `overwrite` is set.',
  input: {
    path: filePath,
    content: Type.String(),
    overwrite: Type.Boolean({ default: false }),
    ...editOptions,
  },
  run: (args, { editor }) =>
    editor.editFile(args, (file) => {
      if (!args.overwrite) file.mustBeNew('Edit it, or set overwrite.');
      return file.write(args.content);
    }),
});

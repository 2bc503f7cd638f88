import { Type } from '@sinclair/typebox';
import { plainText } from '../workspace/document.js';
import { builtin, editOptions, filePath } from './builtin.js';

export const appendFile = builtin({
  name: 'append_file',
  category: 'file-edit',
  description: 'Adds text at the end of a file, starting on a new line. A missing file is created.',
  input: {
    path: filePath,
    append: Type.String({ minLength: 1, description: 'The text to add.' }),
    ...editOptions,
  },
  run: (args, { editor }) =>
    editor.editFile(args, async (file) => {
      if (!file.exists) return file.write(args.append);
      const document = (await file.document()).withFinalNewline(true);
      const end = document.text.length;
      file.next = document.splice([{ start: end, end, text: plainText(args.append) }]);
    }),
});

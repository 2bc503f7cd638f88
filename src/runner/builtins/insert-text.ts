import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import { plainText, splitLines } from '../workspace/document.js';
import { builtin, editOptions, filePath } from './builtin.js';

export const insertText = builtin({
  name: 'insert_text',
  category: 'file-edit',
  description:
    'Inserts lines into a file. Give `expected_hash`, so that they cannot land in the wrong place.',
  input: {
    path: filePath,
    after_line: Type.Integer({ minimum: 0, description: 'The line to insert after; 0 for the top.' }),
    text: Type.String({ minLength: 1 }),
    ...editOptions,
  },
  run: (args, { editor }) =>
    editor.editText(args, (document) => {
      if (args.after_line > document.lines.length) {
        throw new ToolError(
          'validation',
          `after_line is ${args.after_line}, but the file has ${document.lines.length} lines.`,
        );
      }
      return document.replaceLines(args.after_line, 0, splitLines(plainText(args.text)));
    }),
});

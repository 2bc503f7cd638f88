import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import { plainText, splitLines } from '../workspace/document.js';
import { builtin, editOptions, filePath } from './builtin.js';

export const editLines = builtin({
  name: 'edit_lines',
  category: 'file-edit',
  description:
    'Replaces a range of lines, by the numbers that read_file gave. Give `expected_hash`, so that no other lines are lost if the file has changed.',
  input: {
    path: filePath,
    start_line: Type.Integer({ minimum: 1 }),
    end_line: Type.Integer({ minimum: 1, description: 'The last line that is replaced.' }),
    text: Type.String({ description: 'The new lines. Empty deletes the range.' }),
    ...editOptions,
  },
  run: (args, { editor }) =>
    editor.editText(args, (document) => {
      const { start_line: start, end_line: end } = args;
      if (end < start || end > document.lines.length) {
        throw new ToolError(
          'validation',
          `Lines ${start} to ${end} are no range of the file's ${document.lines.length} lines.`,
        );
      }
      return document.replaceLines(start - 1, end - start + 1, splitLines(plainText(args.text)));
    }),
});

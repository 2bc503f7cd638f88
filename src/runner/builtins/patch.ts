import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import { applyPatches } from '../edit/file-patch.js';
import { parseUnifiedDiff } from '../edit/parse-unified-diff.js';
import { builtin, fileHash, filePath, patchOptions } from './builtin.js';

export const patch = builtin({
  name: 'patch',
  category: 'file-edit',
  description:
    'Applies a unified diff, as `git diff` writes it, to one file or several. Line numbers may be off, ' +
    'but context must match. If one hunk fails, no file changes.',
  input: {
    patch: Type.String({ minLength: 1 }),
    path: Type.Optional({
      ...filePath,
      description: 'The one file to change. Needed if the diff names none.',
    }),
    expected_hash: Type.Optional(fileHash),
    ...patchOptions,
  },
  run: (args, { editor }) =>
    editor.edit(args, async (draft) => {
      const { path, expected_hash: hash, expected_hashes: hashes = [] } = args;
      const patches = parseUnifiedDiff(args.patch, path);
      const touched = patches.flatMap((each) => [each.path, each.moveTo ?? each.path]);
      const only = path ?? touched[0] ?? '';
      // A policy may have judged the call by `path`, so the diff cannot go beyond it.
      for (const other of path === undefined && hash === undefined ? [] : touched) {
        if ((await draft.open(other)) === (await draft.open(only))) continue;
        throw new ToolError(
          'validation',
          `\`path\` and \`expected_hash\` are for one file, but the diff also names ${other}.`,
          {
            hint: 'Leave them out, and use expected_hashes.',
          },
        );
      }
      await applyPatches(draft, patches, hash === undefined ? hashes : [...hashes, { path: only, hash }]);
    }),
});

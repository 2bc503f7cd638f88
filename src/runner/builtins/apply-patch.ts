import { Type } from '@sinclair/typebox';
import { applyPatches } from '../edit/file-patch.js';
import { parseEnvelope } from '../edit/parse-envelope.js';
import { builtin, patchOptions } from './builtin.js';

const description = `Adds, changes, moves and deletes files. If one part fails, no file changes. The patch looks like this:
*** Begin Patch
*** Add File: notes.txt
+every line starts with a plus
*** Update File: src/app.py
*** Move to: src/main.py
@@ def greet():
 context
-removed
+added
*** Delete File: old.txt
*** End Patch`;

export const applyPatch = builtin({
  name: 'apply_patch',
  category: 'file-edit',
  description,
  input: { patch: Type.String({ minLength: 1 }), ...patchOptions },
  run: (args, { editor }) =>
    editor.edit(args, (draft) => applyPatches(draft, parseEnvelope(args.patch), args.expected_hashes)),
});

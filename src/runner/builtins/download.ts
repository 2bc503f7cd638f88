import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import type { DraftFile } from '../edit/draft.js';
import { hashOf } from '../workspace/document.js';
import { builtin, editOptions, fileHash, filePath } from './builtin.js';

export const download = builtin({
  name: 'download',
  category: 'file-edit',
  preview: 'arguments',
  description: 'Saves what a public HTTP or HTTPS URL gives as a file in the workspace.',
  input: {
    url: Type.String({ minLength: 1, maxLength: 8192 }),
    path: filePath,
    overwrite: Type.Boolean({ default: false }),
    sha256: Type.Optional({
      ...fileHash,
      description: 'Nothing is saved unless the download has this digest.',
    }),
    ...editOptions,
  },
  async run(args, { editor, config }, { signal }) {
    const save =
      (bytes: Buffer) =>
      (file: DraftFile): void => {
        if (!args.overwrite) file.mustBeNew('Choose another path, or set overwrite.');
        file.next = bytes;
      };
    // A rehearsal first: nothing is fetched for a path that would be refused, and other edits do not wait.
    const rehearsal = await editor.editFile({ ...args, dry_run: true }, save(Buffer.alloc(0)));
    if (args.dry_run)
      return { dry_run: true, files: rehearsal.files.map((file) => ({ ...file, hash: null })) };

    const { fetchPublic } = await import('../fetch-public.js');
    const { bytes, contentType } = await fetchPublic(args.url, config.download, signal);
    if (args.sha256 !== undefined && hashOf(bytes) !== args.sha256.toLowerCase()) {
      throw new ToolError('validation', `The download's SHA-256 is ${hashOf(bytes)}, so it was not saved.`);
    }
    const { files } = await editor.editFile(args, save(bytes));
    return { dry_run: false, files, bytes: bytes.length, content_type: contentType };
  },
});

import { appendFile } from './append-file.js';
import { applyPatch } from './apply-patch.js';
import { bash } from './bash.js';
import type { Builtin } from './builtin.js';
import { codeSearch } from './code-search.js';
import { createFile } from './create-file.js';
import { deleteFile } from './delete-file.js';
import { diagnostics } from './diagnostics.js';
import { download } from './download.js';
import { editFile } from './edit-file.js';
import { editLines } from './edit-lines.js';
import { editReplace } from './edit-replace.js';
import { findReferences } from './find-references.js';
import { glob } from './glob.js';
import { grep } from './grep.js';
import { insertText } from './insert-text.js';
import { listDirectory } from './list-directory.js';
import { lsp } from './lsp.js';
import { multiEdit } from './multi-edit.js';
import { patch } from './patch.js';
import { readFile } from './read-file.js';
import { shellSession } from './shell-session.js';
import { viewImage } from './view-image.js';
import { writeFile } from './write-file.js';

export const BUILTINS: readonly Builtin[] = [
  readFile,
  listDirectory,
  glob,
  viewImage,
  grep,
  codeSearch,
  findReferences,
  createFile,
  writeFile,
  appendFile,
  insertText,
  editLines,
  editReplace,
  editFile,
  multiEdit,
  patch,
  applyPatch,
  download,
  deleteFile,
  bash,
  shellSession,
  diagnostics,
  lsp,
];

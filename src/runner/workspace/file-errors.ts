import type { CallErrorType } from '../../contract/calls.js';
import { ToolError } from '../../sdk/tool-error.js';

const CAUSES: Record<string, readonly [CallErrorType, string]> = {
  ENOENT: ['not_found', 'does not exist'],
  ENOTDIR: ['validation', 'has a file where a folder should be'],
  EEXIST: ['validation', 'has a file where a folder should be'],
  EISDIR: ['validation', 'is a folder'],
  ENXIO: ['validation', 'is not a regular file'],
  ELOOP: ['validation', 'is a loop of symlinks'],
  ENAMETOOLONG: ['validation', 'is too long a name'],
  EACCES: ['permission', "is closed to the runner's user"],
  EPERM: ['permission', "is closed to the runner's user"],
  EROFS: ['permission', 'is on a read-only file system'],
  ENOSPC: ['dependency', 'cannot be written: the disk is full'],
  EDQUOT: ['dependency', 'cannot be written: the disk quota is spent'],
};

export function codeOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
}

/** A system error in the caller's own words for the path. Any other error is returned as it is. */
export function explainFileError(error: unknown, path: string): unknown {
  const cause = CAUSES[codeOf(error)];
  return cause ? new ToolError(cause[0], `${path.slice(0, 500)} ${cause[1]}.`) : error;
}

import { stringifyJson } from '../json/index.js';
import { LIMITS } from './limits.js';
import { invalidField } from './problem.js';

/** A request's `metadata` as it is stored. */
export function metadataText(metadata: Record<string, unknown> | undefined): string | null {
  if (metadata === undefined) return null;
  const text = stringifyJson(metadata);
  if (Buffer.byteLength(text) <= LIMITS.metadataBytes) return text;
  throw invalidField(
    '/metadata',
    `It may be at most ${LIMITS.metadataBytes} bytes. Keep an id here instead.`,
  );
}

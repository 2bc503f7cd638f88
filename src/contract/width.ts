import { widthOf } from '../json/index.js';
import { LIMITS } from './limits.js';

export const TOO_WIDE = `At most ${LIMITS.members} members are taken here. Put bulk data inside one argument or field.`;

export function isTooWide(value: unknown): boolean {
  return typeof value === 'object' && value !== null && widthOf(value) > LIMITS.members;
}

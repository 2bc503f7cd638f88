import type { Pins } from '../tool-type.js';

export interface Ref {
  /** `namespace/name`. */
  name: string;
  /** Undefined for the latest. */
  version: number | undefined;
}

/** Reads `namespace/name@3`. A call's pins stand in for `@latest`. */
export function parseRef(ref: string, pins?: Pins): Ref {
  const [name = '', tag = 'latest'] = ref.split('@');
  const version = pins?.version ?? (tag === 'latest' ? undefined : tag);
  return { name, version: version === undefined ? undefined : Number(version) };
}

export function formatRef({ name, version }: Ref): string {
  return `${name}@${version ?? 'latest'}`;
}

// Files hold no secret's value. This reads the `***` that stands for one, and warns of those that are not set.
import { type JsonObject, pointerSteps } from '../../json/index.js';
import { sha256 } from '../../runtime/digest.js';
import type { Toolbooth } from '../../sdk/client.js';
import { MASK, referencedSecret } from '../../tool-types/http/secret-references.js';
import { counted } from '../client/layout.js';
import type { Entry } from './entries.js';
import { lineOfFault } from './faults.js';
import { valueAt, withValueAt } from './places.js';
import { type Reference, referencesOf } from './references.js';
import { type Definition, unlessForbidden } from './stored.js';

const PLAIN_WORDS = /^[a-z\d_]{1,128}$/;

export function masksIn({ kind, body }: Omit<Definition, 'name'>): string[] {
  return (kind.secretsIn?.(body as never) ?? []).filter((pointer) => valueAt(body, pointer) === MASK);
}

/** The stored secret that stands in for a literal which an export left out, such as `TOOL_DEPLOY_SECRET`. */
export function standInFor({ kind, name }: Omit<Definition, 'body'>, pointer: string): string {
  const words = [kind.word, name, pointerSteps(pointer).at(-1)].filter(Boolean).join('_');
  if (PLAIN_WORDS.test(words)) return words.toUpperCase();
  // `Deploy` and `deploy` must not be given each other's secret.
  return `${words.replace(/\W/g, '_').slice(0, 100)}_${sha256(words).slice(0, 8)}`.toUpperCase();
}

/** `***` keeps what is stored. Where nothing is, it names a stored secret, and calls fail until that is set. */
export function withoutEmptyMasks(definition: Definition, stored: object | undefined): JsonObject {
  return masksIn(definition).reduce((body, pointer) => {
    const kept = valueAt(stored, pointer);
    if (kept === MASK) return body;
    const isReference = typeof kept === 'string' && referencedSecret(kept);
    return withValueAt(
      body,
      pointer,
      isReference ? kept : `\${{secrets.${standInFor(definition, pointer)}}}`,
    );
  }, definition.body);
}

/** One for each secret. It is no fault: the secret may be set later, or each user may have their own. */
export async function missingSecretWarnings(booth: Toolbooth, entries: Entry[]): Promise<string[]> {
  const uses = new Map<string, { first: Entry; reference: Reference; count: number }>();
  for (const entry of entries) {
    for (const reference of referencesOf(entry).filter(({ to }) => to === 'secret')) {
      const use = uses.get(reference.name) ?? { first: entry, reference, count: 0 };
      uses.set(reference.name, { ...use, count: use.count + 1 });
    }
  }
  if (uses.size === 0) return [];
  const stored = await booth.secrets.list({ limit: 500 }).all().catch(unlessForbidden);
  if (!stored) return [];
  for (const { name } of stored) uses.delete(name);
  return [...uses].map(([name, { first, reference, count }]) => {
    const others = count > 1 ? ` It is named in ${counted(count - 1, 'other place')} too.` : '';
    const detail = `The secret ${name} is not set. Set it with \`toolbooth secrets set ${name}\`.${others}`;
    return lineOfFault(first.source.fault(reference.pointer, detail));
  });
}

// An app tool's `setup`. Each value is stored encrypted, unless it is only a reference to a secret.
import { CallFailure } from '../../contract/call-error.js';
import { describeFields, type FieldError, invalidField } from '../../contract/problem.js';
import type { AppConfig } from '../../contract/tool-configs/app.js';
import type { SecretReader } from '../../credentials/secret-reader.js';
import type { Vault } from '../../db/vault.js';
import { canonicalJson, getOwn, type JsonObject, pointerTo, stringifyJson } from '../../json/index.js';
import { readStored } from '../../json/read.js';
import { type Owner, tenantOf } from '../../runtime/memory.js';
import { mapInSlices, TimeSlice } from '../../runtime/time-slice.js';
import { prepareArguments } from '../../schema/index.js';
import { MASK, referencedSecret, SECRET_REFERENCE } from '../http/secret-references.js';
import { parseRef } from '../published/ref.js';
import type { PrepareContext } from '../tool-type.js';
import type { PublishedApp } from './definition.js';

type Setup = AppConfig['setup'];

/** A value that has not changed stays the same text, so that it makes no new version of the tool. */
export async function sealSetup(
  config: AppConfig,
  vault: Vault,
  { tenant, previous, pointer }: PrepareContext<AppConfig>,
): Promise<Setup> {
  const sameApp = previous && parseRef(previous.ref).name === parseRef(config.ref).name;
  const seal = async (key: string, value: unknown): Promise<unknown> => {
    if (isReference(value)) return value;
    const stored = sameApp ? getOwn(previous.setup ?? {}, key) : undefined;
    const sealed = typeof stored === 'string' && !isReference(stored) ? stored : undefined;
    if (value === MASK) {
      if (sealed) return sealed;
      const detail = `"${MASK}" keeps a value that is stored for the same app, and there is none. Send the value itself.`;
      throw invalidField(pointerTo(`${pointer}/setup`, key), detail);
    }
    const same =
      sealed &&
      canonicalJson(await readStored(vault.decrypt(tenant.id, sealed), tenant.id)) === canonicalJson(value);
    return same ? sealed : vault.encrypt(tenant.id, stringifyJson(value));
  };
  const slice = new TimeSlice();
  const members: [string, unknown][] = [];
  for (const [key, value] of Object.entries(config.setup ?? {})) {
    if (slice.isOver) await slice.next();
    members.push([key, await seal(key, value)]);
  }
  return config.setup && Object.fromEntries(members);
}

export function maskSetup(setup: Setup): Setup {
  const masked = Object.entries(setup ?? {}).map(([key, value]) => [key, isReference(value) ? value : MASK]);
  return setup && Object.fromEntries(masked);
}

/** The values with the schema's defaults, and with references to secrets still in place. */
export async function openSetup(
  setup: Setup,
  app: PublishedApp,
  vault: Vault,
  owner: Owner,
): Promise<{ values: JsonObject; errors: FieldError[] }> {
  const tenantId = tenantOf(owner);
  const members = await mapInSlices(Object.entries(setup ?? {}), ([key, stored]) => {
    const text = isReference(stored) ? stringifyJson(stored) : vault.decrypt(tenantId, String(stored));
    return `${JSON.stringify(key)}:${text}`;
  });
  const values = await readStored<JsonObject>(`{${members.join()}}`, owner);
  if (!app.setup_schema) return { values, errors: [] };
  const prepared = await prepareArguments(app.setup_schema as JsonObject, values, undefined, owner);
  // A reference need not look like the secret that it stands for.
  const references = Object.keys(values).filter((key) => isReference(values[key]));
  const declared = references.filter((key) => Object.hasOwn(Object(app.setup_schema?.properties), key));
  const exempt = new Set(declared.map((key) => pointerTo('', key)));
  return {
    values: prepared.arguments,
    errors: prepared.errors.filter(({ pointer }) => !exempt.has(pointer)),
  };
}

/** What the app is given. Each secret must be allowed at every one of `destinations`. */
export async function revealSetup(
  { values, errors }: Awaited<ReturnType<typeof openSetup>>,
  app: PublishedApp,
  secrets: SecretReader,
  destinations: URL[],
  owner: Owner,
): Promise<JsonObject> {
  if (errors.length > 0) {
    const where = describeFields(errors);
    throw new CallFailure(
      'dependency',
      `The tool's setup does not fit the setup_schema of ${app.ref}. ${where}`,
      {
        hint: 'An admin can correct the setup, or pin the ref to a version that it fits.',
      },
    );
  }
  const text = stringifyJson(values);
  const escaped = new Map<string, string>();
  for (const [, name = ''] of text.matchAll(SECRET_REFERENCE)) {
    for (const destination of destinations.length > 0 ? destinations : [null]) {
      escaped.set(name, JSON.stringify(await secrets.read(name, destination)).slice(1, -1));
    }
  }
  if (escaped.size === 0) return values;
  const revealed = text.replace(SECRET_REFERENCE, (_reference, name: string) => escaped.get(name) ?? '');
  return readStored<JsonObject>(revealed, owner);
}

function isReference(value: unknown): boolean {
  return typeof value === 'string' && referencedSecret(value) !== undefined;
}

import { actingInSessionFor, type Caller } from '../access/caller.js';
import { contextFor } from '../access/context.js';
import { isWrittenAhead, type JsonObject } from '../json/index.js';
import { readStored, writtenAhead } from '../json/read.js';
import type { Layer } from '../policy/verdict.js';
import type { MemoryAccount, Owner } from '../runtime/memory.js';
import type { MarkRow } from '../sessions/marks.js';
import type { Sessions } from '../sessions/sessions.js';
import { layerOf } from '../tenants/restrictions.js';
import type { Tenant } from '../tenants/tenant.js';

/** Who asks for a call, for whom, and under which restrictions. All of it is frozen on the call. */
export interface Standing {
  tenant: Tenant;
  subject: string;
  keyId: string | null;
  userId: string | null;
  session: { id: string; mode: string | null } | null;
  context: JsonObject;
  /** The layers beneath the key's own. */
  layers: Layer[];
  /** Whether a model chose the call, in which case hidden tools do not exist. */
  byModel: boolean;
  /** Whose memory holds what is read to judge a call. */
  owner: Owner;
  /** The session's marks, if they were read together with it. */
  markRows?: MarkRow[];
  /** Those that a stored call was admitted with. They stand in once its session has ended. */
  keptMarks?: string | null;
}

/** What a request says about its circumstances. */
export interface Setting {
  session_id?: string;
  user_id?: string;
  context?: Record<string, unknown>;
}

export interface StandingParts {
  sessions: Sessions;
  memory: MemoryAccount;
}

export async function standingOfCaller(
  { sessions, memory }: StandingParts,
  caller: Caller,
  setting: Setting,
  { byModel, layer }: { byModel: boolean; layer?: Layer },
): Promise<Standing> {
  const session = await sessions.actingIn(caller, setting.session_id, memory);
  const userId = actingInSessionFor(caller, setting.user_id, session);
  const fixed = session && (await readStored<JsonObject>(session.context, memory));
  const added = (setting.context ?? {}) as JsonObject;
  const context = contextFor(caller, fixed, added);
  const isLargeCopy = fixed && (isWrittenAhead(fixed) || isWrittenAhead(added));
  const layers = [caller.token?.layer, session && layerOf('session', session), layer];
  return {
    tenant: caller.tenant,
    subject: caller.subject,
    keyId: caller.keyId,
    userId,
    session: session && { id: session.id, mode: session.mode },
    context: isLargeCopy ? await writtenAhead(context, caller.tenant.id) : context,
    layers: layers.filter((one) => !!one),
    byModel,
    owner: memory,
    markRows: session?.marks,
  };
}

/**
 * The standing with which a running call acts. An agent has tools of its own, so the `tools` of the agents
 * above it do not bind its children. Their rules do, and so does every other layer.
 */
export function standingWithin(standing: Standing, isAgent: boolean): Standing {
  const layers = standing.layers.map((layer) =>
    isAgent && layer.source === 'agent' ? { source: layer.source, rules: layer.rules } : layer,
  );
  // What it was admitted with says nothing of what its children have read since.
  return { ...standing, layers, byModel: true, keptMarks: null };
}

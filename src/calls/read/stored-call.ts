// The one way in which a row of `calls` is parsed.
import type { Catalog, StoredTool } from '../../catalog/catalog.js';
import type { JsonObject, JsonValue } from '../../json/index.js';
import { fromColumn } from '../../json/index.js';
import { readStored } from '../../json/read.js';
import type { Layer } from '../../policy/verdict.js';
import type { Owner } from '../../runtime/memory.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { FrozenCall, Pins } from '../../tool-types/tool-type.js';
import type { CallRow } from '../call-row.js';
import type { Standing } from '../standing.js';

/** The columns that hold what was frozen at the gate. */
export type FrozenColumns = Pick<
  CallRow,
  | 'id'
  | 'tenant_id'
  | 'tool'
  | 'tool_version'
  | 'pins'
  | 'arguments'
  | 'context'
  | 'layers'
  | 'marks'
  | 'subject'
  | 'key_id'
  | 'user_id'
  | 'session_id'
  | 'session_mode'
  | 'by_model'
  | 'parent_id'
  | 'state'
>;

/** An admitted call with its JSON parsed, and the version of the tool that it is frozen to. */
export interface StoredCall<Row extends FrozenColumns = CallRow> {
  row: Row;
  tool: StoredTool;
  /** The pinned references, as their column holds them. */
  pins: string | null;
  /** Who asked for it, under the configuration of the tenant that it was loaded with. */
  standing: Standing;
  arguments: JsonObject;
  /** What its last step saved. */
  state: JsonValue | undefined;
}

/** If the owner is an account, room for very many values is reserved in it. */
export async function loadCall<Row extends FrozenColumns>(
  catalog: Catalog,
  tenant: Tenant,
  row: Row,
  owner: Owner,
): Promise<StoredCall<Row>> {
  return {
    row,
    tool: await toolOf(catalog, row),
    pins: row.pins,
    standing: {
      tenant,
      subject: row.subject,
      keyId: row.key_id,
      userId: row.user_id,
      session: row.session_id === null ? null : { id: row.session_id, mode: row.session_mode },
      context: row.context === null ? {} : await readStored<JsonObject>(row.context, owner),
      layers: fromColumn<Layer[]>(row.layers) ?? [],
      byModel: row.by_model,
      owner,
      keptMarks: row.marks,
    },
    arguments: await readStored<JsonObject>(row.arguments, owner),
    state: row.state === null ? undefined : await readStored(row.state, owner),
  };
}

/** For code that needs none of the call's payloads. */
export function toolOf(
  catalog: Catalog,
  row: Pick<CallRow, 'tenant_id' | 'tool' | 'tool_version'>,
): Promise<StoredTool> {
  return catalog.version(row.tenant_id, row.tool, row.tool_version ?? 0);
}

/** A call as its tool type sees it. */
export function frozenCall({ row, tool, standing, arguments: args }: StoredCall): FrozenCall {
  return {
    id: row.id,
    tool: row.tool,
    config: tool.config,
    pins: fromColumn<Pins>(row.pins) ?? {},
    arguments: args,
    context: standing.context,
    subject: row.subject,
    userId: row.user_id,
    sessionId: row.session_id,
    parentId: row.parent_id,
  };
}

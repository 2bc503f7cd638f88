import { storedKey } from '../../access/keys.js';
import type { Catalog, ToolSummary } from '../../catalog/catalog.js';
import type { Policy } from '../../contract/policy.js';
import type { Database } from '../../db/database.js';
import { grantFinder } from '../../grants/grants.js';
import type { Counts } from '../../policy/charges.js';
import { factsFor, type PlannedFact } from '../../policy/facts.js';
import { marksReadFor } from '../../policy/marks.js';
import type { Charge, Layer, NamedValues, ToolFacts } from '../../policy/verdict.js';
import { activatedTools } from '../../sessions/activated-tools.js';
import { keptMarks, MarkReader } from '../../sessions/marks.js';
import { currentPolicy } from '../../tenants/policies.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { Budgets } from '../budgets.js';
import { type ResultTerms, resultTerms } from '../result-terms.js';
import type { Standing } from '../standing.js';

/** All that judging a call may read. It has no way to write, so a trial of a policy cannot change anything. */
export class Rulebook {
  readonly grantsCovering: ReturnType<typeof grantFinder>;
  private readonly markReader: MarkReader;

  constructor(
    readonly catalog: Catalog,
    private readonly db: Database,
    private readonly budgets: Budgets,
    private readonly draft?: Policy,
  ) {
    this.grantsCovering = grantFinder(db);
    this.markReader = new MarkReader(db);
  }

  policy(tenant: Tenant): Promise<Policy> {
    return this.draft ? Promise.resolve(this.draft) : currentPolicy(this.db, tenant);
  }

  /** The same, as if this policy were stored. */
  under(draft: Policy): Rulebook {
    return new Rulebook(this.catalog, this.db, this.budgets, draft);
  }

  /** `Tenant.memo`, for what follows from the policy. What follows from a draft is not kept. */
  memo<Value>(
    tenant: Tenant,
    key: string,
    work: () => Promise<Value>,
    bytesOf: (value: Value) => number,
  ): Promise<Value> {
    return this.draft ? work() : tenant.memo(key, work, bytesOf);
  }

  /** The facts that the policy has for a call of this tool. */
  async factsFor(tenant: Tenant, tool: ToolFacts): Promise<PlannedFact[]> {
    const policy = await this.policy(tenant);
    return policy.facts ? factsFor(policy, tool, await this.catalog.toolsets(tenant)) : [];
  }

  /** The marks that `policy` declares, for judging a call of this tool. Outside a session there are none. */
  async marks(standing: Standing, tool: ToolFacts, policy: Policy): Promise<NamedValues | null> {
    const { tenant, session } = standing;
    const { marks: declared = [] } = policy;
    if (!session) return null;
    const rows = standing.markRows ?? (await this.markReader.ofLiveSession(session.id));
    if (!rows) return keptMarks(standing.keptMarks ?? null, declared, standing.owner);
    const needed = rows.some(({ value }) => value === null)
      ? marksReadFor(policy, await this.layers(standing), tool, await this.catalog.toolsets(tenant))
      : new Set();
    return this.markReader.read(standing.owner, session.id, rows, declared, (name) => needed.has(name));
  }

  async resultTerms(tenant: Tenant, tool: ToolSummary): Promise<ResultTerms | undefined> {
    const policy = await this.policy(tenant);
    if (!policy.results && !policy.marks) return undefined;
    return resultTerms(policy, tool, await this.catalog.toolsets(tenant));
  }

  key(tenant: Tenant, id: string): ReturnType<typeof storedKey> {
    return storedKey(this.db, tenant, id);
  }

  /** Every layer beneath the tenant's, the key's included. */
  async layers({ tenant, keyId, layers }: Standing): Promise<Layer[]> {
    const key = keyId === null ? null : await this.key(tenant, keyId);
    return key?.layer ? [key.layer, ...layers] : layers;
  }

  /** How the counts of these charges stand now. */
  counts(tenant: Tenant, charges: Charge[]): Promise<Counts> {
    return this.budgets.counts(tenant.id, charges);
  }

  /** The deferred tools that the session has found by searching. */
  activatedTools({ tenant, session, subject, userId }: Standing): ReturnType<typeof activatedTools> {
    return activatedTools(this.db, tenant, { sessionId: session?.id ?? null, subject, userId });
  }
}

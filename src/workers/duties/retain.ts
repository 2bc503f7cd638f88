import type { Logger } from 'pino';
import { applyRetention, removeOrphanedChains } from '../../audit/erasure.js';
import type { Database } from '../../db/database.js';
import { readInParts } from '../../db/in-parts.js';
import type { Duty } from './duty.js';
import { Sweep } from './sweep.js';

const DAY_MS = 86_400_000;
const LONGEST_PAUSE_MS = 600_000;

interface Pass {
  at: number;
  /** Every call with a lower id has been erased. */
  from: string;
}

/** Erases what has outlived its tenant's retention, late by about a hundredth of that or ten minutes. */
export function retainDuty({ db, log }: { db: Database; log: Logger }): Duty {
  const sweep = new Sweep(log);
  const lastPasses = new Map<string, Pass>();
  return {
    name: 'retain',
    everyMs: 2000,
    async run(signal) {
      const tenants = await readInParts(
        ({ after, take }) =>
          db.prisma.tenantSettings.findMany({
            where: { retention_days: { not: null }, tenant_id: { gt: after } },
            select: { tenant_id: true, retention_days: true },
            orderBy: { tenant_id: 'asc' },
            take,
          }),
        (row) => row.tenant_id,
      );
      for (const { tenant_id, retention_days } of tenants) {
        if (signal.aborted || retention_days === null) continue;
        const retentionMs = retention_days * DAY_MS;
        const { at, from } = lastPasses.get(tenant_id) ?? { at: 0, from: '' };
        if (Date.now() - at < Math.min(retentionMs / 100, LONGEST_PAUSE_MS)) continue;
        const pass = { at: Date.now(), from };
        lastPasses.set(tenant_id, pass);
        const cutoff = new Date(pass.at - retentionMs);
        await sweep.each([{ id: tenant_id }], async () => {
          pass.from = await applyRetention(db, tenant_id, { cutoff, from }, signal);
        });
      }
    },
  };
}

export function orphanedChainsDuty(db: Database): Duty {
  return {
    name: 'remove orphaned chains',
    everyMs: 60_000,
    run: (signal) => removeOrphanedChains(db, signal),
  };
}

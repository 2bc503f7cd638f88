import type { TenantLimits } from '../../contract/tenants.js';

/** How many calls may be in the queue or in a slot at once. The rest wait in Postgres. */
export interface Window {
  tenant: number;
  tool: number;
}

/**
 * A lone tenant gets nearly all slots, and the few that are left let a newcomer start at once. One tool
 * gets a little less again, so that a dead target leaves room for its tenant's other tools.
 */
export function windowFor(slots: number, limits: TenantLimits): Window {
  const tool = Math.max(1, slots - Math.ceil(slots / 8));
  const tenant = Math.max(tool + 1, slots - Math.ceil(slots / 16));
  return { tool, tenant: Math.min(tenant, limits.concurrency ?? tenant) };
}

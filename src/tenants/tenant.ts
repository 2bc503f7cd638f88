import type { TenantLimits } from '../contract/tenants.js';

/** A tenant as it was configured at one moment. */
export interface Tenant {
  id: string;
  name: string;
  suspended: boolean;
  /** If not, there is no need to look for any. */
  hasPauses: boolean;
  limits: TenantLimits;
  configVersion: number;
  catalogVersion: number;
  /**
   * Caches a piece of this tenant's configuration until any of it changes. What is loaded may be newer
   * than `configVersion` but never older, so a statement that checks the version catches every stale read.
   * It is weighed by going through it, unless `bytesOf` knows better.
   */
  memo<Value>(key: string, load: () => Promise<Value>, bytesOf?: (value: Value) => number): Promise<Value>;
}

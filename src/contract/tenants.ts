import { type Static, Type } from '@sinclair/typebox';
import { closed, label, named, timestamp } from './shapes.js';

const count = { minimum: 1, maximum: Number.MAX_SAFE_INTEGER };

export const TenantLimits = named(
  'TenantLimits',
  closed({
    requests_per_second: Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 1e6 })),
    concurrency: Type.Optional(
      Type.Integer({ minimum: 1, maximum: 1e6, description: 'Calls running at once.' }),
    ),
    unfinished_calls: Type.Optional(Type.Integer(count)),
    stored_bytes: Type.Optional(Type.Integer({ ...count, description: 'Of arguments and results.' })),
    egress_allow: Type.Optional(
      Type.Array(label(), { description: 'Private hosts or CIDRs, each with an optional `:port`.' }),
    ),
  }),
);
export type TenantLimits = Static<typeof TenantLimits>;

export const TenantInput = named(
  'TenantInput',
  closed({ name: label(), limits: Type.Optional(TenantLimits) }),
);
export type TenantInput = Static<typeof TenantInput>;

export const TenantPatch = named(
  'TenantPatch',
  closed({ suspended: Type.Optional(Type.Boolean()), limits: Type.Optional(TenantLimits) }),
);
export type TenantPatch = Static<typeof TenantPatch>;

export const Tenant = named(
  'Tenant',
  Type.Object({
    id: Type.String(),
    name: Type.String(),
    suspended: Type.Boolean(),
    limits: TenantLimits,
    created_at: timestamp(),
  }),
);
export type Tenant = Static<typeof Tenant>;

export const TenantWithKey = named(
  'TenantWithKey',
  Type.Object({ ...Tenant.properties, admin_key: Type.String({ description: 'Shown only this once.' }) }),
);
export type TenantWithKey = Static<typeof TenantWithKey>;

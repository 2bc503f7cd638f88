import { type Static, type TNull, type TOptional, type TSchema, type TUnion, Type } from '@sinclair/typebox';
import { closed, KEEPS_NULL, label, named, nullable, timestamp } from './shapes.js';

const count = { minimum: 1, maximum: Number.MAX_SAFE_INTEGER };

const limits = {
  requests_per_second: Type.Number({ exclusiveMinimum: 0, maximum: 1e6 }),
  concurrency: Type.Integer({ minimum: 1, maximum: 1e6, description: 'Calls running at once.' }),
  unfinished_calls: Type.Integer(count),
  stored_bytes: Type.Integer({ ...count, description: 'Of all that calls, batches and sessions hold.' }),
  egress_allow: Type.Array(label(), {
    description: 'Private hosts or CIDRs, each with an optional `:port`.',
  }),
};

export const TenantLimits = named('TenantLimits', Type.Partial(closed(limits)));
export type TenantLimits = Static<typeof TenantLimits>;

export const TenantInput = named(
  'TenantInput',
  closed({ name: label(), limits: Type.Optional(TenantLimits) }),
);
export type TenantInput = Static<typeof TenantInput>;

function liftable<Limit extends TSchema>(limit: Limit): TOptional<TUnion<[Limit, TNull]>> {
  return Type.Optional(nullable(limit, { [KEEPS_NULL]: true })) as TOptional<TUnion<[Limit, TNull]>>;
}

const limitChanges = {
  requests_per_second: liftable(limits.requests_per_second),
  concurrency: liftable(limits.concurrency),
  unfinished_calls: liftable(limits.unfinished_calls),
  stored_bytes: liftable(limits.stored_bytes),
  egress_allow: liftable(limits.egress_allow),
};

export const TenantPatch = named(
  'TenantPatch',
  closed({
    suspended: Type.Optional(Type.Boolean()),
    limits: Type.Optional(
      closed(limitChanges, { description: 'A limit that is left out stays; `null` lifts it.' }),
    ),
  }),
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

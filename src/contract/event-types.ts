// Free of dependencies, so that the console can use it.
import { CALL_STATUSES } from './statuses.js';

const CONFIGURED = [
  'tool',
  'toolset',
  'app',
  'agent',
  'skill',
  'mcp_server',
  'provider',
  'connection',
  'key',
  'secret',
  'identity',
  'notification',
  'pause',
] as const;

/** What a tenant configures, and has events when one is created, updated or deleted. */
export type ConfiguredKind = (typeof CONFIGURED)[number];

/** Every type of event that is written. */
export const EVENT_TYPES: string[] = [
  ...['requested', 'voted', 'edited', 'reminded', 'escalated', 'decided'].map((step) => `approval.${step}`),
  ...[...CALL_STATUSES, 'resolved'].map((status) => `call.${status}`),
  'batch.finished',
  'connection.refused',
  ...CONFIGURED.flatMap((kind) => [`${kind}.created`, `${kind}.updated`, `${kind}.deleted`]),
  ...['session', 'grant', 'slack_link'].flatMap((kind) => [`${kind}.created`, `${kind}.deleted`]),
  'session.mark_cleared',
  'policy.updated',
  'settings.updated',
  'tenant.created',
  'tenant.updated',
  'delivery.resent',
  'erasure.created',
  'retention.applied',
  'history.deleted',
];

/** Whether a type, or a pattern such as `call.*`, stands for any event at all. */
export function matchesAnEvent(pattern: string): boolean {
  return EVENT_TYPES.some((type) =>
    pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : type === pattern,
  );
}

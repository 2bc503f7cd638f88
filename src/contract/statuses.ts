// Free of dependencies, so that the SDK and the console can use it.
export const OPEN_STATUSES = ['pending_approval', 'queued', 'running', 'awaiting_result'] as const;

export const FINAL_STATUSES = [
  'completed',
  'failed',
  'denied',
  'rejected',
  'expired',
  'cancelled',
  'outcome_unknown',
] as const;

export const CALL_STATUSES = [...OPEN_STATUSES, ...FINAL_STATUSES] as const;

export function isFinal(status: string): boolean {
  return (FINAL_STATUSES as readonly string[]).includes(status);
}

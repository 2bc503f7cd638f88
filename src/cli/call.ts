import type { Command } from 'commander';
import type { CallStatus } from '../contract/calls.js';
import { isFinal } from '../contract/statuses.js';
import { POLL_SECONDS } from '../sdk/waiting.js';
import { type CallFlags, readCall, takingCall } from './client/call-input.js';
import { asRole, note } from './client/command.js';
import { duration } from './client/options.js';
import { exitCodeOf, showCall, whatNext } from './client/show-call.js';

interface Flags extends CallFlags {
  wait?: number;
  idempotencyKey?: string;
}

const NEEDS_SOMEONE: CallStatus[] = ['pending_approval', 'awaiting_result'];

export function define(command: Command): void {
  takingCall(command)
    .description(
      'Call a tool and wait for its end. Exits with 0 if it completed, 2 if it ended otherwise, and 3 if it is still open.',
    )
    .option('--wait <duration>', 'wait no longer than this; 0 does not wait', duration)
    .option('--idempotency-key <key>', 'the same command again gives the same call');

  asRole<Flags, [string, string[]]>('agent', command, async ({ booth, flags, print }, tool, words) => {
    const { wait: limit = Number.POSITIVE_INFINITY, idempotencyKey } = flags;
    const input = await readCall(tool, words, flags);
    const deadline = Date.now() + limit * 1000;
    let call = await booth.calls.create(input, {
      idempotencyKey,
      wait: Math.min(limit, POLL_SECONDS),
      until: NEEDS_SOMEONE,
    });
    while (!isFinal(call.status)) {
      note(whatNext(call));
      if (Date.now() >= deadline) break;
      const until: CallStatus[] = call.status === 'awaiting_result' ? [] : ['awaiting_result'];
      call = await booth.calls.wait(call.id, { until, timeout: (deadline - Date.now()) / 1000 });
      if (Date.now() >= deadline) break;
    }
    print(call, showCall);
    process.exitCode = exitCodeOf(call);
  });
}

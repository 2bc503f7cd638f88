import { type Caller, seesConnectLinks, seesFacts, seesSalts } from '../../access/caller.js';
import type { Call } from '../../contract/calls.js';
import type { Spliced } from '../../contract/shapes.js';
import { withoutConnectLinks } from '../../credentials/connections/connect-link.js';
import { fromColumn, JsonText } from '../../json/index.js';
import { timeText } from '../../runtime/time.js';
import type { CallRow } from '../call-row.js';
import type { Shaping } from '../result-terms.js';
import { showFacts } from './stored-facts.js';

/** A call with all that this reader may see of it. */
export function showCallTo(caller: Caller, call: CallRow): Exclude<Spliced<Call>, JsonText> {
  const shown = showCall(endingFor(caller, call));
  if (call.facts !== null && seesFacts(caller)) Object.assign(shown, showFacts(call));
  if (seesSalts(caller)) shown.salt = call.salt;
  return shown;
}

/** A result may quote another call's error, as those of `call_status` and of agents do. */
export function endingFor(caller: Caller, call: CallRow): CallRow {
  if (seesConnectLinks(caller)) return call;
  return { ...call, error: withoutConnectLinks(call.error), result: withoutConnectLinks(call.result) };
}

/** A call as its caller and the model may see it, which is without its facts. Its stored JSON is spliced in, never parsed. */
export function showCall(call: CallRow): Exclude<Spliced<Call>, JsonText> {
  const shaping = fromColumn<Shaping>(call.shaping);
  return {
    id: call.id,
    tool: call.tool,
    tool_version: call.tool_version,
    status: call.status,
    arguments: json(call.arguments),
    proposed_arguments: json(call.proposed_arguments ?? call.arguments),
    edited: call.edited,
    repairs: call.repairs === null ? [] : json(call.repairs),
    context: call.context === null ? {} : json(call.context),
    reason: jsonOrNull(call.reason),
    subject: call.subject,
    user_id: call.user_id,
    session_id: call.session_id,
    parent_id: call.parent_id,
    batch_id: call.batch_id,
    provider_call_id: jsonOrNull(call.provider_call_id),
    metadata: call.metadata === null ? {} : json(call.metadata),
    decision: jsonOrNull(call.decision),
    policy_version: call.policy_version,
    watched: call.watched === null ? [] : json(call.watched),
    fact_of: call.fact_of ?? undefined,
    paused: call.pause === null || call.finished_at !== null ? undefined : json(call.pause),
    answerer: call.answerer,
    result: jsonOrNull(call.result),
    response: jsonOrNull(call.response),
    error: jsonOrNull(call.error),
    warnings: call.warnings === null ? [] : json(call.warnings),
    redactions: shaping?.redactions ?? {},
    max_chars: shaping?.max_chars,
    progress: jsonOrNull(call.progress),
    usage: jsonOrNull(call.usage),
    attempts: call.attempts,
    cached: call.cached,
    cost_usd: call.finished_at !== null && !call.sent && call.cost_usd !== null ? 0 : call.cost_usd,
    created_at: call.created_at.toISOString(),
    started_at: timeText(call.started_at),
    finished_at: timeText(call.finished_at),
    erased_at: timeText(call.erased_at),
  };
}

function json(text: string): JsonText {
  return new JsonText(text);
}

function jsonOrNull(text: string | null): JsonText | null {
  return text === null ? null : json(text);
}

// What an agent's call saves between steps.

import type { Model } from '../../contract/agents.js';
import type { Usage } from '../../contract/calls.js';
import {
  ignoreSyntaxError,
  isJsonObject,
  type JsonObject,
  type JsonValue,
  stringifyJson,
} from '../../json/index.js';
import { readJson } from '../../json/read.js';
import type { Owner } from '../../runtime/memory.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import {
  type AssistantTurn,
  NO_USAGE,
  type Reply,
  type ToolResult,
  type Turn,
} from '../model/conversation.js';

export interface Transcript {
  turns: Turn[];
  /** The API and server whose replies the turns hold as they came. */
  server?: string;
  /** Whether the call's own arguments are among the turns yet. */
  opened: boolean;
  /** The replies that this call has had. The children of the nth have the step n. */
  steps: number;
  /** One for each call of the last reply. A null is filled by the next child in order. */
  answers?: (ToolResult | null)[];
  usage: Usage;
}

const NEW: Transcript = { turns: [], opened: false, steps: 0, usage: NO_USAGE };
/** A server's own ids may carry meaning, as `functions.lookup:0` does, but another server may refuse them. */
const USABLE_ID = /^[\x21-\x7e]+$/;
const PORTABLE_ID = /^[\w-]{1,40}$/;

export function toState(transcript: Transcript): JsonValue {
  return transcript as unknown as JsonValue;
}

export function fromState(state: JsonValue | undefined): Transcript {
  return isJsonObject(state) && Array.isArray(state.turns) ? (state as unknown as Transcript) : NEW;
}

/**
 * The starting state of a call that goes on from a finished agent call's messages, with new arguments.
 * Undefined if that call saved none.
 */
export function followUpState(state: JsonValue | undefined): JsonValue | undefined {
  const { turns, server } = withResults(
    fromState(state),
    [],
    'This call was interrupted, and may or may not have run.',
  );
  return turns.length === 0 ? undefined : toState({ ...NEW, turns, server });
}

/** A follow-up may go to a later version of the agent, whose server cannot read what another one wrote. */
export function forModel(transcript: Transcript, { provider, base_url = '' }: Model): Transcript {
  const server = `${provider} ${base_url}`;
  const isSame = (transcript.server ?? server) === server;
  return { ...transcript, server, turns: isSame ? transcript.turns : inPlainForm(transcript.turns) };
}

/** The turns as any server takes them: each reply is its text and its calls, with no reasoning. */
export function inPlainForm(turns: Turn[]): Turn[] {
  const portable = <Item extends { id: string }>(items: Item[], reply: number): Item[] =>
    items.map((item, index) => (PORTABLE_ID.test(item.id) ? item : { ...item, id: madeId(reply, index) }));
  return turns.map((turn, index): Turn => {
    if (turn.role === 'user') return turn;
    if (turn.role === 'tool') return { role: 'tool', results: portable(turn.results, index - 1) };
    return { role: 'assistant', text: turn.text, calls: portable(turn.calls, index) };
  });
}

function madeId(turn: number, call: number): string {
  return `call_t${turn}_${call}`;
}

export function withUserText(transcript: Transcript, text: string): Transcript {
  return { ...transcript, turns: [...transcript.turns, { role: 'user', text }] };
}

export function withArguments(transcript: Transcript, args: JsonObject): Transcript {
  const { message } = args;
  const plain = typeof message === 'string' && message.trim() !== '' && Object.keys(args).length === 1;
  return { ...withUserText(transcript, plain ? message : stringifyJson(args)), opened: true };
}

/** Every call gets a result, because a provider refuses a history in which one has none. */
export function withResults(
  { answers, ...transcript }: Transcript,
  ofChildren: Omit<ToolResult, 'id'>[],
  ifMissing: string,
): Transcript {
  const asked = transcript.turns.at(-1);
  if (!answers || asked?.role !== 'assistant') return transcript;
  const unread = [...ofChildren];
  const results = asked.calls.map(
    ({ id }, index): ToolResult =>
      answers[index] ?? { id, ...(unread.shift() ?? { isError: true, text: ifMissing }) },
  );
  return { ...transcript, turns: [...transcript.turns, { role: 'tool', results }] };
}

/** Local servers leave ids out or repeat them, and providers refuse a history that does. */
export async function turnOf(
  { text, calls, original }: Reply,
  earlier: Turn[],
  owner: Owner,
): Promise<AssistantTurn> {
  const used = new Set(
    earlier.flatMap((turn) => (turn.role === 'assistant' ? turn.calls.map(({ id }) => id) : [])),
  );
  const made: AssistantTurn['calls'] = [];
  const slice = new TimeSlice();
  for (const { providerCallId = '', tool, arguments: args, extra } of calls) {
    if (slice.isOver) await slice.next();
    const usable = USABLE_ID.test(providerCallId) && !used.has(providerCallId);
    const id = usable ? providerCallId : madeId(earlier.length, made.length);
    used.add(id);
    made.push({
      id,
      tool,
      arguments:
        typeof args === 'string' ? ((await readJson(args, owner).catch(ignoreSyntaxError)) ?? args) : args,
      extra,
    });
  }
  return { role: 'assistant', text, original, calls: made };
}

// Reminders and escalations, as what they do to a held call's asks. An ask keeps only those that are still to come.
import type { Ask } from './verdict.js';

/** Seconds from when the call was held to its next timer. */
export function nextTimer(asks: Ask[]): number | undefined {
  const times = asks.flatMap(({ timers }) => timers?.[0]?.after ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

export interface Fired {
  asks: Ask[];
  reminds: boolean;
  /** The groups that an escalation names. */
  escalatesTo: string[];
}

/** Fires the soonest timers. Those of an ask that is met pass without effect, and one reminder serves all asks. */
export function fireNextTimers(asks: Ask[], isMet: (ask: Ask) => boolean): Fired {
  const now = nextTimer(asks);
  const due = asks.map((ask) => (isMet(ask) ? [] : (ask.timers ?? []).filter(({ after }) => after === now)));
  const named = due.map((timers) => timers.flatMap(({ groups = [] }) => groups));
  const reminds = due.flat().some(({ groups }) => !groups);
  const fired = asks.map((ask, index) => {
    const rest = { ...ask, timers: ask.timers?.filter(({ after }) => after !== now) };
    return widened(reminds ? reminded(rest) : rest, named[index]);
  });
  return { asks: fired, reminds, escalatesTo: [...new Set(named.flat())] };
}

/** The ask, opened also to those whom its rule asks today. Nothing if that is nobody new, or it asks for more of them. */
export function regrouped(ask: Ask, held: Ask[], today: Ask[]): Ask | undefined {
  const isAmong = (asks: Ask[], { id }: Ask): boolean => asks.some((one) => one.id === id);
  if (isAmong(today, ask)) return undefined;
  const { source, rule } = ask.decision;
  const heir = today.find(
    (one) => one.decision.source === source && one.decision.rule === rule && !isAmong(held, one),
  );
  if (!heir || heir.by || heir.quorum > ask.quorum) return undefined;
  const wide = heir.groups.length === 0 ? { ...ask, groups: [] } : widened(ask, heir.groups);
  return wide === ask ? undefined : wide;
}

/** The asks of edited arguments. One that the call had before stays escalated, and no reminder comes twice. */
export function withTimersFired(asks: Ask[], before: Ask[]): Ask[] {
  const wasReminded = before.some((ask) => ask.reminded);
  return asks.map((ask) => {
    const wide = widened(ask, before.find(({ id }) => id === ask.id)?.escalatedTo);
    const hasCome = (group: string): boolean => [...wide.groups, ...(wide.escalatedTo ?? [])].includes(group);
    const timers = wide.escalatedTo
      ? ask.timers?.filter(({ groups }) => !groups?.every(hasCome))
      : ask.timers;
    return wasReminded ? reminded({ ...wide, timers }) : { ...wide, timers };
  });
}

/** The groups that the policy asked, before any escalation. */
export function firstGroups({ groups, escalatedTo = [] }: Ask): string[] {
  return groups.filter((group) => !escalatedTo.includes(group));
}

function reminded(ask: Ask): Ask {
  return { ...ask, reminded: true, timers: ask.timers?.filter(({ groups }) => groups) };
}

/** An ask with no groups is open to every reviewer already, and must not be narrowed. */
function widened(ask: Ask, named: string[] = []): Ask {
  const { groups, escalatedTo = [] } = ask;
  const added = [...new Set(named)].filter(
    (group) => !groups.includes(group) && !escalatedTo.includes(group),
  );
  if (added.length === 0) return ask;
  return {
    ...ask,
    groups: groups.length > 0 ? [...groups, ...added] : [],
    escalatedTo: [...escalatedTo, ...added],
  };
}

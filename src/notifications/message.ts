// An event in words, for Slack and email. Whatever a model or a caller wrote is marked, so that each medium can keep
// it apart from Toolbooth's own words and from markup.

import { duplicatesOf } from '../approvals/duplicates.js';
import { newerVersionOf } from '../approvals/newer-version.js';
import { asksOf, ballotsOf, summaryOf } from '../approvals/show.js';
import { approvalsOf, type Ballot, isMet } from '../calls/ballots.js';
import type { CallRow } from '../calls/call-row.js';
import { loadCall } from '../calls/read/stored-call.js';
import type { Catalog } from '../catalog/catalog.js';
import type { SummaryPart } from '../contract/approvals.js';
import type { Event } from '../contract/events.js';
import type { Paused } from '../contract/pauses.js';
import type { Decision } from '../contract/policy.js';
import { fromColumn, indentedJson, parseStored } from '../json/index.js';
import type { Ask } from '../policy/verdict.js';
import type { Platform } from '../tenants/platform.js';
import type { Tenant } from '../tenants/tenant.js';

/** A line of text in pieces. */
export type Words = { text: string; isValue?: boolean }[];

export interface Message {
  title: string;
  summary?: Words;
  warning?: string;
  lines: Words[];
  /** The call's arguments as JSON. */
  values?: { text: string; isWhole: boolean };
  link: string | undefined;
}

export interface MessageParts {
  platform: Platform;
  catalog: Catalog;
}

/** Slack takes 3,000 characters in a block, and about 13,000 in all of a message's blocks. */
const ARGUMENTS_LENGTH = 2800;
const LINE_LENGTH = 500;
const SUMMARY_LENGTH = 1500;
/** What Slack's markup adds to each part of a summary. */
const PART_LENGTH = 50;
const CUT = '… (cut short; the console has all of it)';

const HOLD_TITLES: Record<string, string> = {
  'approval.requested': 'Approval needed',
  'approval.reminded': 'Still waiting for approval',
  'approval.escalated': 'Approval escalated',
};

const OUTCOMES: Record<string, string> = {
  completed: 'Approved and completed',
  failed: 'Approved, but the call failed',
  denied: 'Approved, but denied by policy',
  cancelled: 'Approved, but cancelled',
  outcome_unknown: 'Approved, and its outcome is unknown',
};

/** Opening it shows the page, and decides nothing. */
export function linkOf(publicUrl: string, { type, data }: Event): string | undefined {
  if (type.startsWith('approval.') || type === 'call.pending_approval')
    return approvalLink(publicUrl, data.id);
  return type.startsWith('call.') ? `${publicUrl}/console/calls/${data.id}` : undefined;
}

/** Whether the event asks people to decide. */
export function asksForDecision({ type }: Event): boolean {
  return type in HOLD_TITLES;
}

export async function describeEvent(
  parts: MessageParts,
  tenant: Tenant,
  event: Event,
  call: CallRow | undefined,
): Promise<Message> {
  const { title, lines, ...rest } =
    call && event.type.startsWith('approval.')
      ? await describeApproval(parts, tenant, call)
      : {
          title: '',
          lines: call ? callLines(tenant, call) : [line('Tenant', tenant.name), line('Id', event.data.id)],
        };
  const happened = [
    line('By', event.actor === call?.subject ? undefined : event.actor),
    line('At', event.timestamp),
  ];
  return {
    ...rest,
    title: visible(titleOf(event)),
    lines: [...lines, ...happened].filter((words) => words.length > 0),
    link: linkOf(parts.platform.publicUrl, event),
  };
}

/** A held call as it stands now, whichever event it is told for. */
export async function describeApproval(
  { platform, catalog }: MessageParts,
  tenant: Tenant,
  call: CallRow,
): Promise<Message> {
  const isPending = call.approval_status === 'pending';
  const ballots = ballotsOf(call);
  const voters = (decision: string): string =>
    ballots.flatMap((ballot) => (ballot.decision === decision ? ballot.subject : [])).join(', ');
  const lines = [
    line("The agent's reason", fromColumn(call.reason), { isValue: true }),
    line('Must decide', [...new Set(openAsks(call).map((ask) => whoDecides(ask, ballots)))].join('; and ')),
    line('Approved by', voters('approve')),
    line('Rejected by', voters('reject')),
    line('Rejected because', ballots.find(({ decision }) => decision === 'reject')?.comment, {
      isValue: true,
    }),
    line('Edited', call.edited && 'a reviewer has changed the arguments'),
    line('Paused', call.finished_at === null && fromColumn<Paused>(call.pause)?.reason, { isValue: true }),
    line('Expires', isPending && call.pause === null && call.approval_expires_at?.toISOString()),
    ...callLines(tenant, call),
  ];
  const [duplicate] = await duplicatesOf(platform.db, tenant.id, [call]);
  const stored = await loadCall(catalog, tenant, call, tenant.id);
  const warnings = [
    duplicate && `This may be a duplicate of ${duplicate.id}, which has the same tool, arguments and user.`,
    (await newerVersionOf(catalog, tenant, stored)) &&
      'Its tool has a newer version, and it would run on the old one.',
  ];
  return {
    title: visible(`${stateOf(call)}: ${call.tool}`),
    summary: summaryWords(await summaryOf(stored)),
    warning: warnings.filter(Boolean).join(' ') || undefined,
    lines: lines.filter((words) => words.length > 0),
    values: call.erased_at === null ? argumentsOf(call) : undefined,
    link: approvalLink(platform.publicUrl, call.id),
  };
}

export function openAsks(call: CallRow): Ask[] {
  const ballots = ballotsOf(call);
  return call.approval_status === 'pending' ? asksOf(call).filter((ask) => !isMet(ask, ballots)) : [];
}

function summaryWords(parts: SummaryPart[]): Words | undefined {
  const words: Words = [];
  let room = SUMMARY_LENGTH;
  for (const { source, text, missing } of parts) {
    const shown = visible(text);
    // A value is shown whole or not at all, and only the template's own words are cut.
    if (shown.length > room) {
      return [...words, { text: source === 'template' && room > CUT.length ? clip(shown, room) : CUT }];
    }
    words.push({ text: shown, isValue: source !== 'template' && !missing });
    room -= shown.length + PART_LENGTH;
  }
  return words.length > 0 ? words : undefined;
}

function approvalLink(publicUrl: string, id: unknown): string {
  return `${publicUrl}/console/approvals/${id}`;
}

function titleOf({ type, data }: Event): string {
  const what =
    HOLD_TITLES[type] ??
    (type === 'approval.decided' ? `approval ${data.status}` : type.replace(/[._]/g, ' '));
  return `${what.charAt(0).toUpperCase()}${what.slice(1)}: ${data.tool ?? data.id}`;
}

function stateOf({ status, approval_status }: CallRow): string {
  if (approval_status === 'pending') return 'Approval needed';
  if (approval_status === 'approved') return OUTCOMES[status] ?? 'Approved';
  if (status === 'denied') return 'Denied by policy';
  return `${status.charAt(0).toUpperCase()}${status.slice(1)}`;
}

function whoDecides(ask: Ask, ballots: Ballot[]): string {
  if (ask.by === 'user') return 'the user whom the call is for';
  const given = approvalsOf(ask, ballots).length;
  const needed = ask.quorum - given;
  const reviewers = `${needed} ${given > 0 ? 'more ' : ''}${needed === 1 ? 'reviewer' : 'reviewers'}`;
  return ask.groups.length === 0 ? reviewers : `${reviewers} from ${ask.groups.join(' or ')}`;
}

function callLines(tenant: Tenant, call: CallRow): Words[] {
  return [
    line('Policy', fromColumn<Decision>(call.decision)?.reason),
    line('Asked by', call.subject),
    line('For user', call.user_id, { isValue: true }),
    line('Tenant', tenant.name),
    line('Id', call.id),
  ];
}

function argumentsOf({ arguments: stored }: CallRow): Message['values'] {
  // What cannot fit is not parsed, since it may be megabytes.
  const json = stored.length > ARGUMENTS_LENGTH ? stored : indentedJson(parseStored(stored));
  const text = json
    .slice(0, ARGUMENTS_LENGTH + 1)
    .split('\n')
    .map(visible)
    .join('\n');
  return { text: clip(text, ARGUMENTS_LENGTH), isWhole: text.length <= ARGUMENTS_LENGTH };
}

/** It is empty if there is nothing to say. */
function line(name: string, said: unknown, { isValue = false } = {}): Words {
  if (!said) return [];
  return [
    { text: `${name}: ` },
    { text: clip(visible(String(said).slice(0, LINE_LENGTH + 1)), LINE_LENGTH), isValue },
  ];
}

/** Line breaks and marks of direction could make a value pose as something else. */
function visible(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu,
    (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`,
  );
}

function clip(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length - CUT.length).replace(/\p{Cs}$/u, '') + CUT;
}

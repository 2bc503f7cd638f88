import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Approval, ApproveInput } from '../../contract/approvals.js';
import type { Remember } from '../../contract/grants.js';
import type { Tool } from '../../contract/tools.js';
import type { JsonObject } from '../../json/index.js';
import { useArgumentsForm } from '../forms/arguments-form.js';
import { inputsOf } from '../forms/tool-inputs.js';
import { useLoad } from '../loading.js';
import { Dialog } from '../ui/dialog.js';
import { JsonDiff } from '../ui/diff.js';
import { Checkbox, Input, Select } from '../ui/fields.js';
import { Section } from '../ui/layout.js';
import { Await } from '../ui/states.js';

interface Approving {
  approval: Approval;
  approve(input: ApproveInput): Promise<void>;
  onClose(): void;
}

const MATCHES = [
  ['exact', 'These very arguments'],
  ['tool', 'Any call to this tool'],
] as const;
const LIFETIMES = [
  ['3600', 'An hour'],
  ['86400', 'A day'],
  ['604800', 'A week'],
  ['2592000', '30 days'],
] as const;

export function ApproveDialog({ approval: { call, can_remember }, approve, onClose }: Approving): VNode {
  const scopes: [string, string][] = [['subject', `Everything from ${call.subject}`]];
  if (call.user_id) scopes.unshift(['user', `The user ${call.user_id}`]);
  if (call.session_id) scopes.unshift(['session', 'This session']);
  const [comment, setComment] = useState('');
  const [remembers, setRemembers] = useState(false);
  const [scope, setScope] = useState(scopes[0]?.[0]);
  const [match, setMatch] = useState('exact');
  const [seconds, setSeconds] = useState('3600');
  const remember = remembers ? ({ scope, match, expires_in: Number(seconds) } as Remember) : undefined;
  return (
    <Dialog
      title={`Approve ${call.tool}`}
      submit="Approve"
      onSubmit={() => approve({ comment: comment || undefined, remember })}
      onClose={onClose}
    >
      <Input
        label="Comment"
        hint="Optional. It is kept with your vote."
        value={comment}
        onChange={setComment}
      />
      {can_remember && (
        <Checkbox label="Remember this, and do not ask again" checked={remembers} onChange={setRemembers} />
      )}
      {remembers && (
        <>
          <Select label="Covers" value={match} options={MATCHES} onChange={setMatch} />
          <Select label="Applies to" value={scope} options={scopes} onChange={setScope} />
          <Select label="Lasts" value={seconds} options={LIFETIMES} onChange={setSeconds} />
        </>
      )}
    </Dialog>
  );
}

export function EditDialog({ approval, tool, approve, onClose }: Approving & { tool?: Tool }): VNode {
  const start = approval.call.arguments as JsonObject;
  const inputs = useLoad(async () => (tool ? inputsOf(tool) : { fixed: [] }), tool?.name);
  const form = useArgumentsForm(inputs.value, start);
  return (
    <Dialog
      title={`Edit ${approval.call.tool}`}
      submit="Approve with changes"
      disabled={!form.isReadable}
      onSubmit={() => approve({ arguments: form.value })}
      onClose={onClose}
    >
      {(error: unknown) => (
        <>
          <Await loaded={inputs}>{() => form.render(error)}</Await>
          <Section title="Your changes">
            <JsonDiff from={start} to={form.value} />
          </Section>
          <small>Policy checks them again, earlier votes are void, and the agent is told.</small>
        </>
      )}
    </Dialog>
  );
}

export function RejectDialog({
  reject,
  onClose,
}: {
  reject(reason?: string): Promise<void>;
  onClose(): void;
}): VNode {
  const [reason, setReason] = useState('');
  return (
    <Dialog
      title="Reject this call"
      submit="Reject"
      tone="danger"
      onSubmit={() => reject(reason || undefined)}
      onClose={onClose}
    >
      <Input
        label="Reason"
        hint="The agent is told, so say what it should do instead."
        value={reason}
        onChange={setReason}
      />
    </Dialog>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Secret, SecretInput } from '../../contract/secrets.js';
import type { JsonObject } from '../../json/index.js';
import { booth } from '../api.js';
import { Members } from '../forms/nested.js';
import { code, line, password } from '../forms/simple.js';
import { Dialog } from '../ui/dialog.js';
import { Checkbox } from '../ui/fields.js';
import { words } from './fields.js';
import { checkNameIsFree } from './names.js';

const NAME = line('Name', { required: true, placeholder: 'SHOP_TOKEN' });
const LIMITS = {
  hosts: words('Hosts', {
    placeholder: 'Any host',
    hint: 'The only hosts that it may be sent to, separated by commas.',
  }),
};
const OWNER = line('Customer', {
  rare: true,
  hint: "Only for one customer's own value, which is used before the shared one.",
});

interface SecretDialogProps {
  /** The one whose value is replaced. */
  secret?: Secret;
  onSaved(saved: Secret): void;
  onClose(): void;
}

export function SecretDialog({ secret, onSaved, onClose }: SecretDialogProps): VNode {
  const [draft, setDraft] = useState<JsonObject>(secret?.hosts ? { hosts: secret.hosts } : {});
  const [hasLines, setHasLines] = useState(false);
  const value = (hasLines ? code : password)('Value', { required: true });

  async function save(): Promise<void> {
    const {
      name = secret?.name ?? '',
      user_id = secret?.user_id ?? undefined,
      ...input
    } = draft as unknown as SecretInput & { name?: string; user_id?: string };
    if (!secret) await checkNameIsFree(booth.secrets.get(name, { user_id }), 'secret');
    onSaved(await booth.secrets.put(name, input, { user_id, ifMatch: secret?.version }));
  }

  return (
    <Dialog
      title={secret ? `Replace ${secret.name}` : 'New secret'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <Members fields={secret ? { value } : { name: NAME, value }} value={draft} onChange={setDraft} />
      <Checkbox
        label="It has several lines, as a private key does"
        checked={hasLines}
        onChange={setHasLines}
      />
      <Members fields={secret ? LIMITS : { ...LIMITS, user_id: OWNER }} value={draft} onChange={setDraft} />
    </Dialog>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Secret } from '../../contract/secrets.js';
import { booth } from '../api.js';
import { Intro } from '../config/resource.js';
import { SecretDialog } from '../config/secret-dialog.js';
import { usePages } from '../loading.js';
import { Confirm, Opener } from '../ui/dialog.js';
import { Empty, SavedWith } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Ago } from '../ui/text.js';

export function Secrets(): VNode {
  const secrets = usePages((page) => booth.secrets.list(page), 'secrets');
  const [warnings, setWarnings] = useState<string[]>();
  function onSaved(saved: Secret): void {
    setWarnings(saved.warnings);
    secrets.reload();
  }
  return (
    <>
      <Intro about="Tools use them. Nobody can read one back.">
        <Opener label="New secret" tone="primary">
          {(onClose) => <SecretDialog onSaved={onSaved} onClose={onClose} />}
        </Opener>
      </Intro>
      <SavedWith warnings={warnings} />
      <PagedTable
        paged={secrets}
        empty={<Empty title="No secrets">Store a token here, and choose it in a tool's credentials.</Empty>}
        columns={{
          Name: ({ name }) => name,
          Customer: ({ user_id }) => user_id,
          Hosts: ({ hosts }) => (hosts ? hosts.join(', ') || 'None' : 'Any'),
          Changed: ({ updated_at }) => <Ago time={updated_at} />,
          Action: (secret) => (
            <span class="row">
              <Opener label="Replace" tone="quiet">
                {(onClose) => <SecretDialog secret={secret} onSaved={onSaved} onClose={onClose} />}
              </Opener>
              <Confirm
                verb="Delete"
                what={secret.name}
                onConfirm={() =>
                  booth.secrets
                    .delete(secret.name, { user_id: secret.user_id ?? undefined })
                    .then(secrets.reload)
                }
              >
                Calls that need it will fail.
              </Confirm>
            </span>
          ),
        }}
      />
    </>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Policy } from '../../contract/policy.js';
import type { Rollback } from '../../contract/rollbacks.js';
import { booth, useMe } from '../api.js';
import { AfterRollback, Versions } from '../config/versions.js';
import { useLoad, usePages } from '../loading.js';
import { link, type PageProps } from '../router.js';
import { Page, Tabs } from '../ui/layout.js';
import { Await } from '../ui/states.js';
import { inWords } from '../wording.js';
import { PolicyEditor } from './editor.js';
import { POLICY_FIELDS } from './fields.js';
import { Grants } from './grants.js';
import { PolicyOverview } from './overview.js';
import { NewPause, Pauses } from './pauses.js';

export function PolicyPage({ route: [, tab = 'rules', id] }: PageProps): VNode {
  const { isAdmin } = useMe();
  const policy = useLoad(() => booth.policy.get(), tab);
  if (tab === 'edit' && isAdmin) {
    return (
      <Page title="Edit the policy" back={['Policy', link('policy')]}>
        <Await loaded={policy}>{(value) => <PolicyEditor policy={value} />}</Await>
      </Page>
    );
  }
  if (tab === 'pauses' && id === 'new' && isAdmin) return <NewPause />;
  const tabs = ['rules', 'pauses', 'grants', 'versions'].map((name) => ({
    label: inWords(name),
    href: name === 'rules' ? link('policy') : link('policy', name),
    isCurrent: name === tab,
  }));
  const edit = isAdmin && tab === 'rules' && (
    <a class="button" href={link('policy', 'edit')}>
      Edit
    </a>
  );
  return (
    <Page title="Policy" actions={edit}>
      <Tabs label="Views" tabs={tabs} />
      {tab === 'grants' ? (
        <Grants id={id} />
      ) : tab === 'pauses' ? (
        <Pauses />
      ) : tab === 'versions' ? (
        <PolicyVersions />
      ) : (
        <Await loaded={policy}>{(value) => <PolicyOverview policy={value} />}</Await>
      )}
    </Page>
  );
}

function PolicyVersions(): VNode {
  const { isAdmin } = useMe();
  const versions = usePages((page) => booth.policy.versions(page), 'policy/versions');
  const [rolledBack, setRolledBack] = useState<Rollback>();
  const restore = (old: Policy, latest: Policy): Promise<void> =>
    booth.policy.rollback({ to: old.version }, { ifMatch: latest.version }).then(setRolledBack);
  return (
    <>
      {rolledBack && <AfterRollback done={rolledBack} />}
      <Versions
        versions={versions}
        fields={POLICY_FIELDS}
        whole={(policy) => (
          <div class="stack">
            <PolicyOverview policy={policy} />
          </div>
        )}
        restore={isAdmin ? restore : undefined}
        consequence="Held calls that it denies will end as denied."
      />
    </>
  );
}

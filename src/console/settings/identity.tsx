import type { VNode } from 'preact';
import type { Identity, IdentityInput } from '../../contract/identity.js';
import { unlessMissing } from '../../sdk/http/errors.js';
import { booth } from '../api.js';
import { credential } from '../config/credentials.js';
import { Editor, editable } from '../config/editor.js';
import { pairs, words } from '../config/fields.js';
import { Intro } from '../config/resource.js';
import { map } from '../forms/nested.js';
import { Reading } from '../forms/reading.js';
import { choice, line, tick } from '../forms/simple.js';
import { type Loaded, useLoad } from '../loading.js';
import { link } from '../router.js';
import { Confirm } from '../ui/dialog.js';
import { Page } from '../ui/layout.js';
import { Await, Empty } from '../ui/states.js';

const rare = true;
const HERE = link('settings', 'identity');
const ROLES = ['reviewer', 'agent', 'runner', 'auditor', 'admin'];
const FIELDS = {
  issuer: line('Issuer', { required: true, placeholder: 'https://login.example.com' }),
  audience: line('Audience', { required: true, hint: 'What its tokens must be meant for.' }),
  client_id: line('Client id', { hint: 'With it, people can sign in to the console.' }),
  client_secret: credential('Client secret'),
  role_claim: line('Claim with the role', { placeholder: 'role' }),
  role_mapping: map('Roles', 'Value', choice('Gives the role', ROLES), {
    hint: "With none listed, the claim must hold a role's own name.",
  }),
  default_role: choice('Role of everyone else', ROLES, { placeholder: 'None: they are refused' }),
  subject_claim: line('Claim with the name', { rare, placeholder: 'sub' }),
  groups_claim: line('Claim with the groups', { rare, placeholder: 'groups' }),
  required_claims: pairs('Claims that a token must have', 'Claim', { rare }),
  scopes: words('Scopes', { rare, placeholder: 'profile, email' }),
  mcp_scopes: words('Scopes that MCP hosts ask for', { rare, placeholder: 'The scopes above' }),
  prefixed: tick("Tokens are sent with the tenant's id before them", { rare }),
};

function useIdentity(): Loaded<Identity | null> {
  return useLoad(async () => (await booth.identity.get().catch(unlessMissing)) ?? null);
}

function List(): VNode {
  const loaded = useIdentity();
  return (
    <Await loaded={loaded}>
      {(identity) => (
        <>
          <Intro about="People and programs sign in through your OpenID Connect provider, with no key.">
            <div class="row">
              {identity && (
                <Confirm
                  verb="Delete"
                  what="company sign-in"
                  onConfirm={() => booth.identity.delete().then(loaded.reload)}
                >
                  Everyone who signed in through it is signed out. Make sure that you have an admin key.
                </Confirm>
              )}
              <a class="button primary" href={`${HERE}/edit`}>
                {identity ? 'Edit' : 'Set it up'}
              </a>
            </div>
          </Intro>
          {identity ? (
            <div class="card">
              <Reading
                fields={FIELDS}
                value={{ ...editable(identity).value, 'Redirect URI to register': identity.redirect_uri }}
              />
            </div>
          ) : (
            <Empty title="Not set up">Everyone signs in with a key.</Empty>
          )}
        </>
      )}
    </Await>
  );
}

function Edit(): VNode {
  const loaded = useIdentity();
  return (
    <Page title="Company sign-in" back={['Settings', HERE]}>
      <Await loaded={loaded}>
        {(identity) => (
          <Editor
            fields={FIELDS}
            start={identity ? editable(identity) : { value: {} }}
            save={(draft, ifMatch) =>
              booth.identity.put(draft as IdentityInput, { ifMatch }).then(() => HERE)
            }
            readLatest={() => booth.identity.get()}
            back={HERE}
          />
        )}
      </Await>
    </Page>
  );
}

export const CompanySignIn = { List, Edit };

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { booth } from './api.js';
import icon from './icon.svg';
import { useAction } from './loading.js';
import { Button, Form, Input } from './ui/fields.js';
import { Failure } from './ui/states.js';

const COMPANY_REFUSALS = new Map([
  ['not_configured', 'That team has no company sign-in. Check its name, or use a key.'],
  ['provider_unavailable', "Your company's sign-in service did not answer. Try again in a moment."],
  ['expired', 'Signing in took too long. Try again.'],
  ['refused', "Your company's sign-in service did not let you in."],
  ['no_role', 'Your account has no role in Toolbooth. Ask an admin of your team.'],
]);

export function companyRefusal(): string | undefined {
  return COMPANY_REFUSALS.get(new URLSearchParams(location.search).get('sign_in_error') ?? '');
}

/** It stands in for whichever page was asked for, so that the address survives signing in. */
export function SignIn({ refusal, onSignedIn }: { refusal?: string; onSignedIn(): Promise<void> }): VNode {
  const [key, setKey] = useState('');
  const [tenant, setTenant] = useState<string>();
  const action = useAction();
  const error = action.error ?? refusal;

  async function withKey(): Promise<void> {
    await booth.request('POST', '/console/sign-in', { body: { key } });
    await onSignedIn();
  }

  function withCompany(name: string): void {
    localStorage.setItem('tenant', name);
    location.assign(
      `/v1/identity/sign-in?${new URLSearchParams({ tenant: name, return_to: location.pathname })}`,
    );
  }

  return (
    <main class="centred">
      <div class="card stack sign-in">
        <img src={icon} alt="" width="40" height="40" />
        <div>
          <h1>Sign in to Toolbooth</h1>
          <p class="muted">Review what agents ask to do, and see what they did.</p>
        </div>
        <Failure error={error} />
        {tenant === undefined ? (
          <Form onSubmit={() => action.run(withKey)}>
            <Input
              label="Key"
              type="password"
              hint="An admin of your team can make you one."
              required
              value={key}
              onChange={setKey}
            />
            <Button submit tone="primary" disabled={action.busy}>
              Sign in
            </Button>
            <Button onClick={() => setTenant(localStorage.getItem('tenant') ?? '')}>
              Sign in with your company
            </Button>
          </Form>
        ) : (
          <Form onSubmit={() => withCompany(tenant.trim())}>
            <Input
              label="Team"
              hint="The name or id of your tenant."
              required
              value={tenant}
              onChange={setTenant}
            />
            <Button submit tone="primary">
              Continue
            </Button>
            <Button onClick={() => setTenant(undefined)}>Use a key</Button>
          </Form>
        )}
      </div>
    </main>
  );
}

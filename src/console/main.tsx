import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Me } from '../contract/keys.js';
import { booth, MeContext, messageOf, signals, statusOf } from './api.js';
import { hasDraft } from './drafts.js';
import { keepFocus } from './focus.js';
import { useStream } from './live.js';
import { Shell } from './shell.js';
import { companyRefusal, SignIn } from './sign-in.js';
import { applyTheme } from './theme.js';
import { Failure, Skeleton } from './ui/states.js';
import './styles/base.css';
import './styles/controls.css';
import './styles/forms.css';
import './styles/shell.css';
import './styles/content.css';
import './styles/inbox.css';

/** Spends a one-time link, and takes it out of the address bar. It gives what went wrong, if anything did. */
async function followLink(): Promise<string | undefined> {
  const secret = /^#sign-in=(.+)/.exec(location.hash)?.[1];
  if (!secret) return companyRefusal();
  history.replaceState(null, '', location.pathname);
  return booth
    .request('POST', '/console/sign-in/link', { body: { secret } })
    .then(() => undefined, messageOf);
}

function App({ refusal }: { refusal?: string }): VNode {
  const [me, setMe] = useState<Me | null>();
  const [error, setError] = useState<unknown>();
  const stream = useStream(me !== null);
  const identify = (): Promise<void> =>
    booth.me().then(setMe, (cause) => ([401, 403].includes(statusOf(cause)) ? setMe(null) : setError(cause)));

  useEffect(() => {
    identify();
    // With a draft on the page, the shell stays and asks for a sign-in in another tab.
    signals.addEventListener('signed-out', () => hasDraft() || setMe(null));
  }, []);

  if (me === null) return <SignIn refusal={refusal} onSignedIn={identify} />;
  if (me === undefined || stream === 'opening') {
    return <main class="centred">{error ? <Failure error={error} retry={identify} /> : <Skeleton />}</main>;
  }
  return (
    <MeContext.Provider value={me}>
      <Shell isLive={stream === 'live'} />
    </MeContext.Provider>
  );
}

applyTheme();
keepFocus();
followLink().then((refusal) =>
  render(<App refusal={refusal} />, document.getElementById('app') ?? document.body),
);

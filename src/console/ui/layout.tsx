import type { ComponentChildren, VNode } from 'preact';
import { asLeft, warningsOnArrival } from '../router.js';
import { inWords } from '../wording.js';
import { Icon } from './icon.js';
import { SavedWith, type Tone } from './states.js';
import { Text } from './text.js';

const TONES: Record<string, Tone> = {
  completed: 'good',
  approved: 'good',
  allow: 'good',
  safe: 'good',
  active: 'good',
  online: 'good',
  pending: 'warn',
  pending_approval: 'warn',
  outcome_unknown: 'warn',
  ask: 'warn',
  caution: 'warn',
  offline: 'warn',
  edited: 'warn',
  duplicate: 'warn',
  disabled: 'bad',
  failing: 'bad',
  failed: 'bad',
  denied: 'bad',
  rejected: 'bad',
  deny: 'bad',
  dangerous: 'bad',
  blocked: 'bad',
  queued: 'info',
  running: 'info',
  awaiting_result: 'info',
  in_progress: 'info',
};

export function toneOf(status: string): Tone {
  return TONES[status] ?? 'plain';
}

/** A status, a risk or an effect. */
export function Badge({ of, tone = toneOf(of) }: { of: string; tone?: Tone }): VNode {
  return <span class={`badge ${tone}`}>{inWords(of)}</span>;
}

interface Titled {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, actions, back, children }: Titled & { back?: [string, string] }): VNode {
  return (
    <div class="page stack">
      <div>
        {back && <Back to={back[1]}>{back[0]}</Back>}
        <div class="spread wraps">
          <h1>
            <Text>{title}</Text>
          </h1>
          <div class="row">{actions}</div>
        </div>
      </div>
      <SavedWith warnings={warningsOnArrival()} />
      {children}
    </div>
  );
}

export function Back({ to, children }: { to: string; children: string }): VNode {
  return (
    <a class="back" href={to.includes('?') ? to : asLeft(to)} data-returns>
      <Icon name="back" />
      {children}
    </a>
  );
}

export function Section({ title, actions, children }: Titled): VNode {
  return (
    <section class="section">
      <div class="spread">
        <h2>{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** Text is shown safely, and anything else as it is. */
export function Shown({ children }: { children: ComponentChildren }): VNode {
  return typeof children === 'string' ? <Text>{children}</Text> : <span>{children}</span>;
}

/** Labelled values. Those that are absent are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <div key={label}>
            <dt>
              <Text>{label}</Text>
            </dt>
            <dd>
              <Shown>{value}</Shown>
            </dd>
          </div>
        ))}
    </dl>
  );
}

export interface Tab {
  label: string;
  href: string;
  isCurrent: boolean;
  count?: string;
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a key={tab.href} href={tab.href} aria-current={tab.isCurrent && 'page'}>
          {tab.label} {tab.count && <span class="count">{tab.count}</span>}
        </a>
      ))}
    </nav>
  );
}

import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { messageOf, statusOf } from '../api.js';
import type { Loaded } from '../loading.js';
import { warningInWords } from '../wording.js';
import { Icon } from './icon.js';
import { Text } from './text.js';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

export function Skeleton(): VNode {
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?(): void }): VNode | null {
  if (!error) return null;
  return (
    <Notice tone="bad">
      <Text>{messageOf(error)}</Text>
      {retry && statusOf(error) !== 404 && (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </Notice>
  );
}

/** What the API warned of as it stored something. It is brought into view, since the save may have been far down the page. */
export function SavedWith({ warnings = [] }: { warnings?: string[] }): VNode | null {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.scrollIntoView({ block: 'nearest' });
  }, [warnings.join()]);
  if (warnings.length === 0) return null;
  return (
    <div ref={box}>
      <Notice tone="warn">
        <span>
          <strong>Saved, with {warnings.length === 1 ? 'a warning' : 'warnings'}.</strong>
          <Text>{warnings.map((warning) => `\n${warningInWords(warning)}`).join('')}</Text>
        </span>
      </Notice>
    </div>
  );
}

interface EmptyProps {
  title: string;
  heading?: 'h1' | 'h2';
  children?: ComponentChildren;
}

export function Empty({ title, heading: Heading = 'h2', children }: EmptyProps): VNode {
  return (
    <div class="empty">
      <Icon name="inbox" />
      <Heading>{title}</Heading>
      <div>{children}</div>
    </div>
  );
}

/** A skeleton, then the value or why it could not be read. */
export function Await<Value>(props: {
  loaded: Loaded<Value>;
  children(value: Value): ComponentChildren;
}): VNode {
  const { value, error, reload } = props.loaded;
  return (
    <>
      <Failure error={error} retry={reload} />
      {value === undefined ? !error && <Skeleton /> : props.children(value)}
    </>
  );
}

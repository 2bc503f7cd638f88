import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../loading.js';
import { Button, Form } from './fields.js';
import { Failure } from './states.js';
import { Text } from './text.js';

interface DialogProps {
  title: string;
  submit?: string;
  dismiss?: string;
  tone?: 'primary' | 'danger';
  disabled?: boolean;
  /** The dialog closes once this succeeds, and otherwise shows why not. */
  onSubmit?(): unknown;
  onClose(): void;
  children: ComponentChildren | ((error: unknown) => ComponentChildren);
}

/** The Enter that opened a dialog, if it is held down, must not also submit it. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.key === 'Enter' && event.repeat) event.preventDefault();
}

export function Dialog(props: DialogProps): VNode {
  const { title, submit, dismiss = 'Cancel', tone = 'primary', children, onClose } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const action = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // Closing the element itself gives the focus back to what opened it.
  const close = (): void => dialog.current?.close();
  async function send(): Promise<void> {
    await props.onSubmit?.();
    close();
  }
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose} onKeyDown={ignoreHeldEnter}>
      <Form onSubmit={() => action.run(send)}>
        <h2 id={id}>
          <Text>{title}</Text>
        </h2>
        {typeof children === 'function' ? children(action.error) : children}
        <Failure error={action.error} />
        <div class="row end">
          <Button onClick={close}>{dismiss}</Button>
          {submit && (
            <Button submit tone={tone} disabled={action.busy || props.disabled}>
              {submit}
            </Button>
          )}
        </div>
      </Form>
    </dialog>
  );
}

/** A button for something that cannot be undone. */
export function Confirm(props: {
  verb: string;
  what: string;
  onConfirm(): unknown;
  children: string;
}): VNode {
  const [isAsking, setAsking] = useState(false);
  const { verb, what, onConfirm, children } = props;
  return (
    <>
      <Button tone="quiet" onClick={() => setAsking(true)}>
        {verb}
      </Button>
      {isAsking && (
        <Dialog
          title={`${verb} ${what}?`}
          submit={verb}
          dismiss="Keep it"
          tone="danger"
          onSubmit={onConfirm}
          onClose={() => setAsking(false)}
        >
          <p>{children}</p>
        </Dialog>
      )}
    </>
  );
}

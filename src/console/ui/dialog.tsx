import { type ComponentChildren, createPortal, type VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { mayDiscard, useDraftGuard } from '../drafts.js';
import { useAction } from '../loading.js';
import { Button } from './fields.js';
import { Form } from './form.js';
import { Shown } from './layout.js';
import { Text } from './text.js';

interface DialogProps {
  title: string;
  submit?: string;
  dismiss?: string;
  tone?: 'primary' | 'danger';
  disabled?: boolean;
  /** There is a draft, even if nothing has been typed. */
  isUnsaved?: boolean;
  /** The dialog closes once this succeeds, and otherwise shows why not. */
  onSubmit?(): unknown;
  onClose(): void;
  children: ComponentChildren;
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
  const [isTyped, setTyped] = useState(false);
  const isUnsaved = props.isUnsaved || isTyped;
  useDraftGuard(isUnsaved);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // Closing the element itself gives the focus back to what opened it.
  const close = (): void => dialog.current?.close();
  function cancel(event: Event): void {
    event.preventDefault();
    if (!isUnsaved || mayDiscard()) close();
  }
  async function send(): Promise<void> {
    await props.onSubmit?.();
    close();
  }
  const buttons = (
    <div class="row end">
      <Button onClick={cancel}>{dismiss}</Button>
      {submit && (
        <Button submit tone={tone} disabled={action.busy || props.disabled}>
          {submit}
        </Button>
      )}
    </div>
  );
  // It stands outside the page, since it may be opened from within another form.
  return createPortal(
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={onClose}
      onCancel={cancel}
      onKeyDown={ignoreHeldEnter}
      onInput={() => setTyped(!!props.onSubmit)}
    >
      <Form onSubmit={() => action.run(send)} error={action.error} buttons={buttons}>
        <h2 id={id}>
          <Text>{title}</Text>
        </h2>
        {children}
      </Form>
    </dialog>,
    document.body,
  );
}

/** A button, and the dialog that it opens. */
export function Opener(props: {
  label: string;
  tone?: 'primary' | 'quiet';
  children(onClose: () => void): VNode;
}): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button tone={props.tone} onClick={() => setOpen(true)}>
        {props.label}
      </Button>
      {isOpen && props.children(() => setOpen(false))}
    </>
  );
}

/** A button for something that cannot be undone. */
export function Confirm(props: {
  verb: string;
  what: string;
  /** For the buttons, where the verb alone could be misread. */
  label?: string;
  onConfirm(): unknown;
  children: ComponentChildren;
}): VNode {
  const { verb, what, label = verb, onConfirm, children } = props;
  return (
    <Opener label={label} tone="quiet">
      {(onClose) => (
        <Dialog
          title={`${verb} ${what}?`}
          submit={label}
          dismiss="Keep it"
          tone="danger"
          onSubmit={onConfirm}
          onClose={onClose}
        >
          <Shown>{children}</Shown>
        </Dialog>
      )}
    </Opener>
  );
}

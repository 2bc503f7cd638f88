// Whoever uses the keyboard keeps their place while the page changes under them.

const CONTROLS = 'input, select, textarea';

/** Whether the focus rests on nothing that can be used, so that taking it interrupts nobody. */
export function isFocusIdle(): boolean {
  return document.activeElement?.matches('body, [tabindex="-1"], [aria-disabled=true]') ?? true;
}

export function focusFirstField(within: Element | null | undefined): void {
  (within?.querySelector<HTMLElement>(CONTROLS) ?? within?.querySelector('button'))?.focus();
}

/** What stands where something was removed. It is never a control, which a held Enter would press. */
function heirAfter({ nextSibling, target }: MutationRecord): HTMLElement | null {
  const heir = [nextSibling, target].find(
    (node): node is HTMLElement =>
      node instanceof HTMLElement && node.tabIndex < 0 && node.matches('main *') && node.checkVisibility(),
  );
  return heir ?? document.querySelector('main');
}

/** A browser drops the focus when its element is moved or removed. This puts it back, or as near as can be. */
export function keepFocus(): void {
  let last: HTMLElement | undefined;
  addEventListener('focusin', ({ target }) => {
    last = target as HTMLElement;
  });
  new MutationObserver((records) => {
    if (!last || document.activeElement !== document.body) return;
    const removal = records.find(({ removedNodes }) =>
      [...removedNodes].some((node) => node.contains(last ?? null)),
    );
    const heir = removal && (last.isConnected ? last : heirAfter(removal));
    if (heir && heir !== last) heir.tabIndex = -1;
    heir?.focus({ preventScroll: heir !== last });
  }).observe(document.body, { childList: true, subtree: true });
}

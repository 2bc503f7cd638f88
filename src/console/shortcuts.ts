import { useListener } from './live.js';

/** Single keys, which rest while a field or a dialog has the keyboard. */
export function useShortcuts(actions: Record<string, (() => unknown) | false | undefined>): void {
  useListener(document, 'keydown', (event: KeyboardEvent) => {
    const action = actions[event.key];
    const isTyping = (event.target as Element).matches('input:not([type=checkbox]), textarea, select');
    if (!action || isTyping || event.metaKey || event.ctrlKey || event.altKey) return;
    if (document.querySelector('dialog[open]')) return;
    event.preventDefault();
    action();
  });
}

import { createInterface } from 'node:readline/promises';
import { oneAtATime } from './in-turn.js';
import type { AskOperator } from './shell/shell.js';

/** Asks at a terminal, one question at a time. Anything but yes is no. */
export function askAtTerminal(input: NodeJS.ReadableStream, output: NodeJS.WritableStream): AskOperator {
  const inTurn = oneAtATime();
  return (question, signal) =>
    inTurn(async () => {
      // Not as a terminal, so that Ctrl-C still stops the runner.
      const lines = createInterface({ input, output, terminal: false });
      try {
        return /^y(es)?$/i.test(
          (await lines.question(`${visible(question)}\nRun it? [y/N] `, { signal })).trim(),
        );
      } finally {
        lines.close();
      }
    });
}

/** Escape sequences and direction marks in a command could redraw the question. */
function visible(text: string): string {
  return text.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

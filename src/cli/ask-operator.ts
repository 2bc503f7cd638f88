import { createInterface } from 'node:readline/promises';
import { oneAtATime } from '../runner/in-turn.js';
import type { AskOperator } from '../runner/shell/shell.js';
import { visibleLines } from './client/visible.js';

/** Asks at a terminal, one question at a time. Anything but yes is no. */
export function askAtTerminal(input: NodeJS.ReadableStream, output: NodeJS.WritableStream): AskOperator {
  const inTurn = oneAtATime();
  return (question, signal) =>
    inTurn(async () => {
      // Not as a terminal, so that Ctrl-C still stops the runner.
      const lines = createInterface({ input, output, terminal: false });
      try {
        return /^y(es)?$/i.test(
          (await lines.question(`${visibleLines(question).join('\n')}\nRun it? [y/N] `, { signal })).trim(),
        );
      } finally {
        lines.close();
      }
    });
}

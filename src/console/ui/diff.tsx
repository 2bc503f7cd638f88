import { createTwoFilesPatch } from 'diff';
import type { VNode } from 'preact';
import { stringifyJson } from '../../json/index.js';
import { Code, Text } from './text.js';

const MOST_LINES = 2000;
const CLASSES: Record<string, string> = { '+': 'good', '-': 'bad' };

export function Patch({ text }: { text: string }): VNode {
  const lines = text.replace(/\n$/, '').split('\n');
  if (lines.length > MOST_LINES) return <Code>{text}</Code>;
  return (
    <pre class="diff">
      {lines.map((line, index) => (
        <div key={index} class={CLASSES[line.charAt(0)]}>
          <Text>{line || ' '}</Text>
        </div>
      ))}
    </pre>
  );
}

export function JsonDiff({ from, to }: { from: unknown; to: unknown }): VNode {
  const [before = '', after = ''] = [from, to].map((value) => `${stringifyJson(value, 2)}\n`);
  if (before === after) return <p class="muted">Nothing is changed.</p>;
  const patch = createTwoFilesPatch('', '', before, after, '', '', { context: 4, timeout: 500 });
  if (!patch) return <Code>{after}</Code>;
  return <Patch text={patch.replace(/^.*?\n@@[^\n]*\n/s, '').replace(/^@@.*$/gm, ' …')} />;
}

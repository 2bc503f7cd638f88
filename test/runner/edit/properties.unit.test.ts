import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { applyPatches } from '../../../src/runner/edit/file-patch.js';
import { parseEnvelope } from '../../../src/runner/edit/parse-envelope.js';
import { Document } from '../../../src/runner/workspace/document.js';
import { ToolError } from '../../../src/sdk/tool-error.js';
import { cleanUp } from '../../support/cleanup.js';
import { snapshot, workbench } from '../workbench.js';

afterAll(cleanUp);

const bench = await workbench({}, { shell: { sandbox: 'off' } });
const seeded = (numRuns) => ({ seed: 20_261, numRuns });

function reset(files) {
  for (const name of readdirSync(bench.root)) rmSync(join(bench.root, name), { recursive: true });
  bench.write(files);
  return snapshot(bench.root);
}

// Few distinct lines, so that matches are as often missing or ambiguous as they are unique.
const line = fc.constantFrom('a', 'b', '  b', 'café', '', '-- x', '++ y', '@@', 'return total;');
const lines = fc.array(line, { maxLength: 8 });
const text = fc.tuple(lines, fc.boolean()).map(([all, closed]) => all.join('\n') + (closed ? '\n' : ''));
const encoder = fc.constantFrom(
  (content) => Buffer.from(content),
  (content) => Buffer.from(`\uFEFF${content}`),
  (content) => Buffer.from(`\uFEFF${content}`, 'utf16le'),
  (content) => Buffer.from(`\uFEFF${content}`, 'utf16le').swap16(),
);
const saver = fc.tuple(encoder, fc.constantFrom('\n', '\r\n', '\r')).map(
  ([encode, lineEnd]) =>
    (content) =>
      encode(content.replaceAll('\n', lineEnd)),
);
const saved = fc.oneof(
  fc.tuple(saver, text).map(([save, content]) => save(content)),
  text.map((content) => Buffer.from(content, 'latin1')),
  fc.uint8Array({ maxLength: 12 }).map((bytes) => Buffer.from(bytes)),
);

const path = fc.constantFrom('f', 'f', 'f', 'd/g', 'd/g', 'new/deep/h', 'd', 'f/x');
const fresh = fc.oneof(text, fc.constant('→'), fc.constant('\ud83d'));
const number = fc.integer({ min: 1, max: 9 });
const replacement = fc.record({ old_string: line, new_string: fresh, replace_all: fc.boolean() });
const hunk = fc.tuple(line, line).map(([from, to]) => `@@\n-${from}\n+${to}\n`);
const part = fc.oneof(
  path.map((name) => `*** Add File: ${name}\n+x\n`),
  path.map((name) => `*** Delete File: ${name}\n`),
  fc.tuple(path, hunk).map(([name, body]) => `*** Update File: ${name}\n${body}`),
  fc.tuple(path, path).map(([from, to]) => `*** Update File: ${from}\n*** Move to: ${to}\n`),
);
const envelope = (parts) => `*** Begin Patch\n${parts.join('')}*** End Patch`;
const tool = (name, fields) => fc.tuple(fc.constant(name), fc.record(fields));
const edit = fc.oneof(
  tool('create_file', { path, content: fresh }),
  tool('write_file', { path, content: fresh }),
  tool('append_file', { path, append: fresh }),
  tool('insert_text', { path, after_line: number, text: fresh }),
  tool('edit_lines', { path, start_line: number, end_line: number, text: fresh }),
  tool('edit_replace', { path, old_string: text, new_string: fresh, tolerance: fc.constant('fuzzy') }),
  tool('multi_edit', { path, edits: fc.array(replacement, { minLength: 1, maxLength: 3 }) }),
  tool('patch', {
    patch: fc
      .array(fc.tuple(path, hunk), { minLength: 1, maxLength: 3 })
      .map((all) => all.map(([name, body]) => `--- ${name}\n+++ ${name}\n${body}`).join('')),
  }),
  tool('apply_patch', { patch: fc.array(part, { minLength: 1, maxLength: 3 }).map(envelope) }),
  tool('delete_file', { path }),
);

describe('for any files and any edit', () => {
  test('a failed or rehearsed edit leaves every byte as it was, and a made one changes only what it reports', async () => {
    const outcomes = { failed: 0, made: 0 };
    await fc.assert(
      fc.asyncProperty(saved, saved, edit, async (f, g, [name, args]) => {
        const before = reset({ f, 'd/g': g });
        const attempt = (dry_run) => bench.run(name, { ...args, dry_run }).catch((error) => error);
        await attempt(true);
        expect(snapshot(bench.root)).toEqual(before);
        const result = await attempt(false);
        const after = snapshot(bench.root);
        outcomes[result instanceof Error ? 'failed' : 'made']++;
        if (result instanceof Error) {
          expect(result).toBeInstanceOf(ToolError);
          expect(after).toEqual(before);
          return;
        }
        const changed = Object.keys({ ...before, ...after }).filter(
          (key) => before[key] !== after[key] && after[key] !== 'folder',
        );
        expect(result.files.map((file) => file.path)).toEqual(expect.arrayContaining(changed));
      }),
      seeded(300),
    );
    expect(Math.min(outcomes.failed, outcomes.made)).toBeGreaterThan(50);
  });

  test('an edit that fails halfway through saving is undone', async () => {
    const parts = [
      '*** Update File: f\n-f\n+F\n',
      '*** Delete File: d/g\n',
      '*** Add File: new/deep/h\n+h\n',
      '*** Update File: m\n*** Move to: d/n\n',
    ];
    const order = fc.shuffledSubarray([...parts, '*** Update File: raced\n-r\n+R\n'], { minLength: 5 });
    await fc.assert(
      fc.asyncProperty(order, async (shuffled) => {
        reset({ f: 'f\n', 'd/g': 'g\n', m: 'm\n', raced: 'r\n' });
        let before = {};
        const editing = bench.machine.editor.edit({}, async (draft) => {
          await applyPatches(draft, parseEnvelope(envelope(shuffled)));
          bench.write({ raced: 'changed by someone else\n' });
          before = snapshot(bench.root);
        });
        await expect(editing).rejects.toThrow(/raced has changed/);
        expect(snapshot(bench.root)).toEqual(before);
      }),
      seeded(25),
    );
  });

  test('the diff of two texts turns one into the other, however the file is saved', async () => {
    await fc.assert(
      fc.asyncProperty(text, text, saver, fc.nat(3), async (from, to, save, context) => {
        fc.pre(from !== to && from.includes('\n'));
        reset({ f: save(from) });
        await bench.run('patch', { patch: createTwoFilesPatch('f', 'f', from, to, '', '', { context }) });
        expect(bench.bytes('f')).toEqual(save(to));
      }),
      seeded(150),
    );
  });

  test('any bytes that are read as text are written back the same', () => {
    fc.assert(
      fc.property(saved, (bytes) => {
        expect(Document.decode(bytes)?.splice([]).toBytes() ?? bytes).toEqual(bytes);
      }),
      seeded(1000),
    );
  });
});

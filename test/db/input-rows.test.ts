import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputRows } from '../../src/db/input-rows.js';
import { createDatabase, sql } from '../support/index.js';

const url = await createDatabase();
const input = new InputRows({
  id: 'int',
  note: 'text',
  weight: 'float8',
  sent: 'boolean',
  names: 'words',
  detail: 'json',
});

const text = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom('', 'NULL', '{"a","b"}', '\\"', ' \n', 'x'.repeat(20_000)),
);
const row = fc.record(
  {
    id: fc.integer(),
    note: fc.option(text),
    weight: fc.double({ noNaN: true }),
    sent: fc.boolean(),
    names: fc.array(fc.stringMatching(/^[\w.]{1,9}$/)),
    detail: fc.record({ rule: fc.option(text) }),
    'not a column': fc.boolean(),
  },
  { requiredKeys: ['id'] },
);

test('rows reach Postgres whole and in order, and what they lack is NULL', async () => {
  const roundTrip = fc.asyncProperty(fc.array(row, { maxLength: 12 }), async (rows) => {
    expect(await sql(url, input.sql, input.values(rows))).toEqual(
      rows.map(({ id, note = null, weight = null, sent = null, names = null, detail }) => ({
        id,
        note,
        weight,
        sent,
        names,
        detail: detail ? JSON.stringify(detail) : null,
      })),
    );
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 40 });
});

// What a tenant has stored may be far larger than the heap, and is never read all at once.
import { expect, test } from 'vitest';
import { copyCall } from '../../bench/history.js';
import { createTenant, sharedServer } from '../support/index.js';

const server = await sharedServer();

test('a list of large things ends its page early, and its pages miss nothing', async () => {
  const t = await createTenant();
  await server.sql(
    `INSERT INTO skills (tenant_id, name, description, instructions, version, updated_at)
     SELECT $1, 'skill-' || lpad(n::text, 3, '0'), '"A skill."', '"' || repeat('x', 200000) || '"', 1, now()
     FROM generate_series(1, 170) n`,
    [t.id],
  );
  const first = await t.admin.read('/v1/skills?limit=500');
  const second = await t.admin.read(`/v1/skills?limit=500&cursor=${first.next_cursor}`);
  expect([first.data.length, second.next_cursor]).toEqual([168, null]);
  expect([...first.data, ...second.data].map(({ name }) => Number(name.slice(-3)))).toEqual(
    Array.from({ length: 170 }, (_, n) => n + 1),
  );
});

test('a statement that would read over 64 MiB is refused, and a narrower request is answered', async () => {
  const t = await createTenant();
  await t.tool('refund');
  await t.policy({ rules: [{ name: 'all', effect: 'ask', reason: 'REASON' }] });
  const held = await t.agent.call('refund');
  await copyCall(server, held.id, 'a', 36, { isRecent: true });
  // The count of what is mine to decide reads each kind of asks once. These few stand for very many kinds.
  await server.sql(
    `UPDATE calls SET asks = replace(asks, 'REASON', id || repeat('x', 2000000)) WHERE tenant_id = $1 AND id <> $2`,
    [t.id, held.id],
  );
  const { body } = await t.reviewer.get('/v1/approvals?can_decide=true&limit=1').expect(413);
  expect(body.detail).toMatch(/more than 64 MiB of stored data/);
  expect(await t.reviewer.read('/v1/approvals?status=pending&limit=1')).toMatchObject({ total: 37 });
});

test("a tenant's toolsets stop growing at 8 MiB, and one can still be made smaller", async () => {
  const t = await createTenant();
  const put = (name, tools) => t.admin.put(`/v1/toolsets/${name}`, { tools });
  await put('small', ['one_*', 'two_*']).expect(201);
  await server.sql(
    `INSERT INTO toolsets (tenant_id, name, description, tools, version, updated_at)
     SELECT $1, 'old-' || n, '""', to_json(array_fill(repeat('x', 250), ARRAY[2000]))::text, 1, now()
     FROM generate_series(1, 17) n`,
    [t.id],
  );
  expect((await put('more', ['one_*']).expect(422)).body.detail).toMatch(/8 MiB together/);
  await put('small', ['one_*']).expect(200);
  await t.admin.delete('/v1/toolsets/old-1').expect(204);
  await put('more', ['one_*']).expect(201);
});

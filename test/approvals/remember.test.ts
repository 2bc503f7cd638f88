import { expect, test } from 'vitest';
import { createTenant, sharedServer } from '../support/index.js';

const remember = { scope: 'subject', match: 'tool', expires_in: 60 };

async function heldUnder(quorum: number) {
  const t = await createTenant();
  await t.tool('pick', { require_approval: true });
  await t.policy({ approval: { quorum } });
  return { t, held: await t.agent.call('pick') };
}

test('the answer names the grant, and a repeat does not bring back a revoked one', async () => {
  const { t, held } = await heldUnder(1);
  const { remembered } = await t.reviewer.approve(held, { remember });
  expect(await t.agent.call('pick')).toMatchObject({ decision: { rule: remembered.grant_id } });
  expect((await t.reviewer.approve(held, { remember })).remembered).toEqual(remembered);

  await t.reviewer.delete(`/v1/grants/${remembered.grant_id}`).expect(204);
  expect((await t.reviewer.approve(held, { remember })).remembered.grant_id).toBeNull();
  expect(await t.agent.call('pick')).toMatchObject({ status: 'pending_approval' });
});

test('where no grant can be made, the vote counts and the answer says why', async () => {
  const { t, held } = await heldUnder(2);
  expect(await t.reviewer.approve(held, { remember })).toMatchObject({
    votes: [{ subject: 'reviewer' }],
    remembered: { grant_id: null, detail: expect.stringMatching(/No grant.*alone/) },
  });
});

test('a grant commits with its approval, so a crash cannot leave one without the other', async () => {
  const { t, held } = await heldUnder(1);
  const { remembered } = await t.reviewer.approve(held, { remember });
  const writers = await (await sharedServer()).sql(
    'SELECT calls.xmin::text AS call, grants.xmin::text AS grant FROM grants JOIN calls ON calls.id = call_id WHERE grants.id = $1',
    [remembered.grant_id],
  );
  expect(writers[0].grant).toBe(writers[0].call);
  expect((await t.admin.read('/v1/events?type=grant.created')).data).toMatchObject([
    { actor: 'reviewer', data: { id: remembered.grant_id, call_id: held.id, tool: 'pick', match: 'tool' } },
  ]);
});

test('an exact grant made with an edit covers the edited arguments, not the proposed ones', async () => {
  const { t, held } = await heldUnder(1);
  await t.reviewer.approve(held, { arguments: { n: 1 }, remember: { ...remember, match: 'exact' } });
  expect((await t.agent.call('pick', { n: 1 })).decision.source).toBe('grant');
  expect((await t.agent.call('pick')).status).toBe('pending_approval');
});

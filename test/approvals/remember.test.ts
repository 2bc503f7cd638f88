import { expect, test } from 'vitest';
import { createTenant } from '../support/index.js';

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

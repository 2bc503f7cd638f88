import { expect, test } from 'vitest';
import { createTenant } from './index.js';

test('a status that was not expected fails the request, and the error shows the answer', async () => {
  const t = await createTenant();
  await expect(t.agent.get('/v1/keys').expect(200)).rejects.toThrow(/expected 200, got 403 .*"detail"/);
  await expect(t.tool('odd', { type: 'none' })).rejects.toThrow(/expected success, got 422 /);
});

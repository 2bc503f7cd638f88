import { readReply } from '../../http/reply.js';
import { shownResponse } from '../../http/shown-response.js';
import { defineBuiltin } from '../builtin.js';
import { BY_URL, get } from './get.js';

export const fetchUrl = defineBuiltin({
  ...BY_URL,
  name: 'fetch',
  description:
    'Sends a GET request, and returns the body as it is: JSON as a value, text as text. For pages, use read_url.',
  run: (step, platform) =>
    get(
      step,
      platform,
      { url: new URL(step.args.url), headers: { accept: 'application/json, */*;q=0.8' } },
      async (reply) => ({
        ...(await readReply(reply, step.secrets.revealed, step.memory)),
        response: shownResponse(reply),
      }),
    ),
});

import { CallFailure } from '../../../contract/call-error.js';
import { DAMAGED_WARNING, textOf } from '../../http/reply.js';
import { defineBuiltin } from '../builtin.js';
import { BY_URL, get } from './get.js';
import { readHtml } from './read-html.js';

const ACCEPT = 'text/html, application/xhtml+xml, text/markdown;q=0.9, text/plain;q=0.8, */*;q=0.1';

export const readUrl = defineBuiltin({
  ...BY_URL,
  name: 'read_url',
  description: 'Reads a web page, and returns its main content as Markdown, without menus or scripts.',
  run: (step, platform) =>
    get(
      step,
      platform,
      { url: new URL(step.args.url), headers: { accept: ACCEPT } },
      async (response, msLeft) => {
        const type = response.headers['content-type']?.toLowerCase() ?? 'text/html';
        if (!/^text\/|html|json|xml/.test(type)) {
          throw new CallFailure('validation', `This is ${type.split(';')[0]}, not a page.`, {
            hint: 'fetch returns it as it is.',
          });
        }
        const page = type.includes('html')
          ? await readHtml(step, response, 'article', msLeft)
          : { title: null, markdown: textOf(response) };
        const warnings = response.truncated
          ? ['The page is larger than 5 MiB, so only its beginning was read.']
          : [];
        if (response.damaged) warnings.push(DAMAGED_WARNING);
        return { kind: 'result', value: { url: response.url.href, ...page }, warnings };
      },
    ),
});

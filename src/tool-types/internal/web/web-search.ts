import { Type } from '@sinclair/typebox';
import { CallFailure } from '../../../contract/call-error.js';
import type { WebSearchSettings } from '../../../contract/settings.js';
import { closed } from '../../../contract/shapes.js';
import type { OutboundResponse } from '../../../egress/egress.js';
import { isJsonObject, type JsonValue, tryParseJson } from '../../../json/index.js';
import type { ServiceUrls } from '../../../tenants/platform.js';
import { readSettings } from '../../../tenants/settings.js';
import { textOf } from '../../http/reply.js';
import type { Failure, Outcome, Step } from '../../tool-type.js';
import { defineBuiltin } from '../builtin.js';
import { get, WEB } from './get.js';
import type { SearchResult } from './html-process.js';
import { readHtml } from './read-html.js';

interface Provider {
  defaultUrl(urls: ServiceUrls): string;
  path: string;
  query?: Record<string, string>;
  headers: Record<string, string>;
  read(response: OutboundResponse, step: Step, msLeft: number): SearchResult[] | Promise<SearchResult[]>;
  /** What to check when it refuses a search. */
  hint: string;
  /** Matches the refusal by which it says that it found nothing. */
  nothingFound?: RegExp;
}

const CHOOSE_ANOTHER = 'An admin can choose SearXNG or Jina, as web_search in PUT /v1/settings.';
const CHALLENGE = 'id="challenge-form"';

const PROVIDERS: Record<WebSearchSettings['provider'], Provider> = {
  searxng: {
    defaultUrl: () => '',
    path: '/search',
    query: { format: 'json' },
    headers: { accept: 'application/json' },
    read: (response) => jsonResults(response, 'results', 'content'),
    hint: "An admin should check SearXNG's address, and that search.formats in its settings.yml lists json.",
  },
  jina: {
    defaultUrl: (urls) => urls.jina,
    path: '/',
    headers: { accept: 'application/json', 'x-respond-with': 'no-content' },
    read: (response) => jsonResults(response, 'data', 'description'),
    hint: "An admin should check the Jina key that web_search's secret names in the settings.",
    nothingFound: /No search results available/,
  },
  duckduckgo: {
    defaultUrl: (urls) => urls.duckDuckGo,
    path: '/html/',
    headers: { accept: 'text/html' },
    read(response, step, msLeft) {
      // It sets a challenge, usually with a 202, to a client that it takes for a robot.
      const challenged = response.status !== 200 || response.body.includes(CHALLENGE);
      if (!challenged) return readHtml(step, response, 'duckduckgo', msLeft);
      throw new CallFailure('dependency', 'DuckDuckGo is not answering searches from this server just now.', {
        hint: CHOOSE_ANOTHER,
      });
    },
    hint: CHOOSE_ANOTHER,
  },
};

export const webSearch = defineBuiltin({
  ...WEB,
  name: 'web_search',
  description:
    'Searches the web, and returns the title, URL and a snippet of each result. Read one with read_url.',
  input: closed({
    query: Type.String({ minLength: 1, maxLength: 1000 }),
    limit: Type.Optional(
      Type.Integer({ minimum: 1, maximum: 30, description: 'How many results. By default 8.' }),
    ),
  }),
  async run(step, platform) {
    const { query, limit = 8 } = step.args;
    const settings = (await readSettings(platform.db, step.tenant)).web_search ?? { provider: 'duckduckgo' };
    const provider = PROVIDERS[settings.provider];
    const url = new URL(settings.url ?? provider.defaultUrl(platform.serviceUrls));
    if (!url.pathname.endsWith(provider.path)) url.pathname = url.pathname.replace(/\/$/, '') + provider.path;
    for (const [name, value] of Object.entries({ q: query, ...provider.query }))
      url.searchParams.set(name, value);
    const headers = { ...provider.headers };
    if (settings.secret)
      headers.authorization = `Bearer ${(await step.secrets.read(settings.secret, url)).trim()}`;
    return get(
      step,
      platform,
      { url, headers },
      async (response, msLeft) => ({
        kind: 'result',
        value: { results: (await provider.read(response, step, msLeft)).slice(0, limit) },
      }),
      (failure) => outcomeOfRefusal(provider, failure),
    );
  },
});

/** A provider's 4xx is about how it is set up, which no other query would mend. */
function outcomeOfRefusal({ hint, nothingFound }: Provider, failure: Failure): Outcome {
  if (failure.delivery !== 'refused') return failure;
  if (nothingFound?.test(failure.error.message)) return { kind: 'result', value: { results: [] } };
  return { ...failure, error: { ...failure.error, type: 'dependency', recoverable: false, hint } };
}

function jsonResults(response: OutboundResponse, listField: string, snippetField: string): SearchResult[] {
  const body = tryParseJson(textOf(response));
  const list = isJsonObject(body) ? body[listField] : undefined;
  if (!Array.isArray(list)) {
    throw new CallFailure('dependency', 'The search provider did not answer with a list of results.', {
      hint: 'An admin should check web_search in the settings. SearXNG needs its json format switched on.',
    });
  }
  const text = (value: JsonValue | undefined): string => (typeof value === 'string' ? value : '');
  return list
    .filter((item) => isJsonObject(item))
    .map((item) => ({ title: text(item.title), url: text(item.url), snippet: text(item[snippetField]) }));
}

import { describe, expect, test } from 'vitest';
import { createTenant, respond, startCluster, startTarget } from '../../support/index.js';

const HTML = { 'content-type': 'text/html' };

async function webTenant(tenant = createTenant()) {
  const t = await tenant;
  await t.admin.post('/v1/imports/builtins', { select: 'category:web' }).expect(200);
  return t;
}

const t = await webTenant();

describe('read_url', () => {
  test("gives a page's article as Markdown, without its menus or scripts", async () => {
    const prose = '<p>Bees find their way home by the angle of the sun, even under cloud.</p>'.repeat(8);
    const page = `<!doctype html><html><head><title>Bees</title><script>steal()</script></head><body>
      <nav><a href="/shop">Shop now</a></nav>
      <article><h2>Finding home</h2>${prose}<p><a href="dance">The dance</a></p>
      <table><tr><th>Kind</th><th>Range</th></tr><tr><td>Honey bee</td><td>5 km</td></tr></table></article></body></html>`;
    const site = await startTarget(respond(200, page, HTML));

    const { result } = await t.agent.call('read_url', { url: `${site.url}/bees/` });

    expect(result.title).toBe('Bees');
    expect(result.markdown).toContain('## Finding home');
    expect(result.markdown).toContain(`[The dance](${site.url}/bees/dance)`);
    expect(result.markdown).toContain('| Honey bee | 5 km |');
    expect(result.markdown).not.toMatch(/steal|Shop now/);
  });

  test('reads a short page with no outer tags, in the encoding that it names', async () => {
    const page = Buffer.from('<meta charset="windows-1252"><title>Menu</title><h1>Caf\xe9</h1>', 'latin1');
    const site = await startTarget(respond(200, page, HTML));

    expect((await t.agent.call('read_url', { url: site.url })).result).toMatchObject({
      title: 'Menu',
      markdown: '# Café',
    });
  });

  test('refuses what is not an http URL', async () => {
    await t.agent
      .post('/v1/calls', { tool: 'read_url', arguments: { url: 'file:///notes.txt' } })
      .expect(422);
  });
});

describe('fetch', () => {
  test('gives JSON as a value, and a refusal as an error', async () => {
    const site = await startTarget(respond(200, { ok: true }));
    site.on('/gone', respond(404, 'No such page'));

    expect((await t.agent.call('fetch', { url: site.url })).result).toEqual({ ok: true });
    expect((await t.agent.call('fetch', { url: `${site.url}/gone` })).error.message).toContain('404');
  });

  test('does not reach a private address that is not open to the tenant', async () => {
    const site = await startTarget();
    const closed = await webTenant(createTenant({ limits: { egress_allow: [] } }));

    expect((await closed.agent.call('fetch', { url: site.url })).error.type).toBe('permission');
    expect(site.requests).toHaveLength(0);
  });
});

describe('web_search', () => {
  const found = [{ title: 'Bees', url: 'https://example.org/bees', snippet: 'All about bees.' }];
  const [{ title, url, snippet }] = found;

  test("asks the tenant's SearXNG", async () => {
    const searxng = await startTarget(
      respond(200, { results: [{ title, url, content: snippet }, { title: 'More' }] }),
    );
    await t.admin.put('/v1/settings', { web_search: { provider: 'searxng', url: searxng.url } }).expect(200);

    expect((await t.agent.call('web_search', { query: 'bees & wasps', limit: 1 })).result.results).toEqual(
      found,
    );
    expect(searxng.requests[0].url).toBe('/search?q=bees+%26+wasps&format=json');
  });

  test('says what to switch on when SearXNG refuses the json format', async () => {
    const searxng = await startTarget(respond(403, 'Forbidden', HTML));
    await t.admin.put('/v1/settings', { web_search: { provider: 'searxng', url: searxng.url } }).expect(200);

    expect((await t.agent.call('web_search', { query: 'bees' })).error).toMatchObject({
      type: 'dependency',
      hint: expect.stringContaining('search.formats'),
    });
  });

  test("asks Jina with the tenant's key", async () => {
    const jina = await startTarget(respond(200, { code: 200, data: [{ title, url, description: snippet }] }));
    await t.secret('JINA_KEY', 'jina-secret-value\n');
    await t.admin
      .put('/v1/settings', { web_search: { provider: 'jina', url: jina.url, secret: 'JINA_KEY' } })
      .expect(200);

    expect((await t.agent.call('web_search', { query: 'bees' })).result.results).toEqual(found);
    expect(jina.requests[0].headers.authorization).toBe('Bearer jina-secret-value');

    const message = 'No search results available for query bees';
    jina.on('/', respond(422, { data: null, code: 422, status: 42206, message }));
    expect((await t.agent.call('web_search', { query: 'bees' })).result).toEqual({ results: [] });
  });

  test('asks DuckDuckGo when nothing is set, and leaves out its advertisements', async () => {
    const cluster = await startCluster();
    const keyless = await webTenant(cluster.createTenant());
    const page = `<html><body>
      <div class="result result--ad"><a class="result__a" href="https://example.com/buy">Buy bees</a></div>
      <div class="result"><a class="result__a" href="//duckduckgo.com/l/?uddg=${encodeURIComponent(url)}&amp;rut=1">Bees</a>
        <a class="result__snippet">All about <b>bees</b>.</a></div></body></html>`;
    cluster.outside.on('/duckduckgo/html/', respond(200, page, HTML));

    expect((await keyless.agent.call('web_search', { query: 'bees' })).result.results).toEqual(found);
    for (const challenge of [respond(202, 'Wait', HTML), respond(200, '<form id="challenge-form">', HTML)]) {
      cluster.outside.on('/duckduckgo/html/', challenge);
      expect((await keyless.agent.call('web_search', { query: 'bees' })).error.hint).toContain('SearXNG');
    }
  });
});

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onCleanup } from '../../support/index.js';

export const HOST = { name: 'test-host', version: '1' };

async function connected(client, Transport, { url, key }, query) {
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new Transport(new URL(`${url}/mcp${query}`), { requestInit }));
  onCleanup(() => client.close());
  return client;
}

export function newerHost(holder, query = '', extensions = []) {
  const client = new Client(HOST, { versionNegotiation: { mode: 'auto' }, extensions });
  return connected(client, StreamableHTTPClientTransport, holder, query);
}

export function olderHost(holder, query = '') {
  return connected(new OlderClient(HOST), OlderTransport, holder, query);
}

export const callIdOf = (result) => result._meta['toolbooth/call'].id;

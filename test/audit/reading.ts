import { type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import { type Client, onCleanup } from '../support/index.js';

/** Every event that the client may see, oldest first. */
export async function allEvents(client: Client, query = '') {
  const events = [];
  for (let cursor = ''; ; ) {
    const page = await client.read(`/v1/events?${query}${cursor && `&cursor=${cursor}`}`);
    events.push(...page.data);
    if (page.next_cursor === null) return events;
    cursor = page.next_cursor;
  }
}

export async function exportedLines(client: Client): Promise<string[]> {
  const { text } = await client.get('/v1/audit/export').buffer(true).expect(200);
  return text.trimEnd().split('\n');
}

/** Opens the event stream. `next()` gives the next message that has data, or null once the stream ends. */
export async function openStream(client: Client, query = '', headers = {}) {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = {
      headers: { authorization: `Bearer ${client.key}`, accept: 'text/event-stream', ...headers },
    };
    request(`${client.url}/v1/events?${query}`, options, resolve).on('error', reject).end();
  });
  const lines = createInterface({ input: response })
    .on('error', () => {})
    [Symbol.asyncIterator]();
  onCleanup(() => void response.destroy());
  async function next() {
    const fields: Record<string, string> = {};
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      if (line.value === '' && fields.data) return { ...fields, data: JSON.parse(fields.data) };
      const [, name, value] = /^(\w+): (.*)$/.exec(line.value) ?? [];
      if (name) fields[name] = value;
    }
    return null;
  }
  return { response, next, close: () => response.destroy() };
}

// The two requests that an agent makes of Toolbooth in each turn.
const url = process.env.TOOLBOOTH_URL ?? 'http://127.0.0.1:8080';

async function request(path, body) {
  const response = await fetch(url + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${process.env.TOOLBOOTH_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

export async function getTools(format) {
  const { tools, warnings } = await request(`/v1/catalog?format=${format}`);
  for (const warning of warnings) console.error(warning);
  return tools;
}

/** Gives one result for each tool call among `calls`, however long a reviewer takes. */
export async function runCalls(format, calls) {
  let batch = await request('/v1/batches?wait=30&until=pending_approval', { format, calls });
  for (const call of batch.calls.filter(({ status }) => status === 'pending_approval')) {
    console.error(`${call.tool} is waiting for approval: ${call.id}`);
  }
  while (batch.status === 'open') batch = await request(`/v1/batches/${batch.id}?wait=30`);
  return batch.results;
}

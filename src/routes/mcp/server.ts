// Toolbooth as an MCP server. One is made for each request, so any process can answer any of them.

import {
  type CallToolResult,
  createMcpHandler,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { Problem } from '../../contract/problem.js';
import { isJsonObject, type JsonValue } from '../../json/index.js';
import { faultOf } from '../../runtime/fault.js';
import { callTool } from './call-tool.js';
import { ExactNumbers } from './exact-numbers.js';
import { announceGivingUp } from './giving-up.js';
import { withoutLargeArguments } from './large-arguments.js';
import { listTools } from './list-tools.js';
import type { McpRequest } from './request.js';
import { deliver } from './results.js';
import { taskStore } from './tasks.js';

const INSTRUCTIONS =
  'Some calls are held until a person approves them. Do not repeat a call that is waiting: use call_status with its id.';

export interface McpAnswer {
  response: Response;
  /** The response's text, with exact numbers restored. */
  chunks: AsyncIterable<string>;
}

export async function answerMcp(asked: McpRequest, request: Request, body: JsonValue): Promise<McpAnswer> {
  const light = withoutLargeArguments(body);
  announceGivingUp(asked, light);
  const numbers = new ExactNumbers();
  const handler = createMcpHandler(({ era }) => createServer(asked, numbers, body, era));
  const response = await handler.fetch(request, { parsedBody: numbers.hide(light) });
  return { response, chunks: wholeLines(response, numbers) };
}

function createServer(asked: McpRequest, numbers: ExactNumbers, body: JsonValue, era: string): McpServer {
  const answer = <Result>(work: Promise<object>): Promise<Result> =>
    work.then(
      (result) => numbers.hide<Result>(result),
      (error: unknown) => Promise.reject(asProtocolError(asked, error)),
    );
  const tasks = new TasksExtension(taskStore(asked, (call) => answer<CallToolResult>(deliver(asked, call))));
  // The older revision lets news of a longer list ride on a call's own stream. In the newer one the list is never fresh.
  const isLegacy = era === 'legacy';
  const mcp = new McpServer(
    { name: 'toolbooth', version: '1' },
    {
      instructions: INSTRUCTIONS,
      cacheHints: { 'tools/list': { ttlMs: 0, cacheScope: 'private' } },
      extensions: isLegacy ? [] : [tasks],
    },
  );
  const { server } = mcp;
  server.registerCapabilities({ tools: isLegacy ? { listChanged: true } : {} });
  server.setRequestHandler('tools/list', ({ params }) => answer(listTools(asked, params?.cursor)));
  server.setRequestHandler('tools/call', async ({ params: { name } }, context) => {
    // The SDK's copy of the arguments has been through its own parser.
    const sent = [body]
      .flat()
      .filter(isJsonObject)
      .find(({ id }) => numbers.hide(id) === context.mcpReq.id);
    const args = isJsonObject(sent?.params) ? sent.params.arguments : undefined;
    const result = await answer<CallToolResult>(callTool(asked, { tool: name, arguments: args }, context));
    if (isLegacy && name === 'tool_search')
      await context.mcpReq.notify({ method: 'notifications/tools/list_changed' });
    return result;
  });
  return mcp;
}

function asProtocolError({ services }: McpRequest, error: unknown): Error {
  if (error instanceof ProtocolError) return error;
  if (error instanceof Problem) {
    const code = error.status < 429 ? ProtocolErrorCode.InvalidRequest : ProtocolErrorCode.InternalError;
    return new ProtocolError(code, error.message, { code: error.code });
  }
  // An abort, whose reason may be anything, is the client's own doing.
  if (error instanceof Error && !['AbortError', 'SdkError'].includes(error.name))
    services.platform.log.error({ fault: faultOf(error) }, 'an MCP request failed');
  return new ProtocolError(ProtocolErrorCode.InternalError, 'Toolbooth failed. Repeating the call is safe.');
}

/** A marked number never spans lines, so text is passed on only up to the last line's end. */
async function* wholeLines({ body }: Response, numbers: ExactNumbers): AsyncGenerator<string> {
  let unfinished = '';
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const end = text.lastIndexOf('\n') + 1;
    if (end > 0) yield numbers.restore(unfinished + text.slice(0, end));
    unfinished = (end > 0 ? '' : unfinished) + text.slice(end);
  }
  if (unfinished) yield numbers.restore(unfinished);
}

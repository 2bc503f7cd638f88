// Serves the tools of a local stdio MCP server. The server is the operator's own code, so it is not sandboxed.
import type { Client, Tool } from '@modelcontextprotocol/client';
import type { ToolContext } from '../../sdk/tool-context.js';
import { messageOf, OutcomeUnknown, ToolError } from '../../sdk/tool-error.js';
import type { McpServerConfig } from '../config.js';
import type { LocalTool } from '../local-tool.js';
import type { Environment } from '../shell/environment.js';

const START_TIME_LIMIT_MS = 60_000;
const PROBE_TIME_LIMIT_MS = 10_000;
/** The call's own `result_timeout` ends it sooner, through its signal. */
const CALL_TIME_LIMIT_MS = 24 * 60 * 60 * 1000;

export class McpBridge {
  private connection: Promise<Client> | undefined;
  private readonly label: string;

  constructor(
    private readonly config: McpServerConfig,
    private readonly cwd: string,
    private readonly environment: Environment,
  ) {
    this.label = `the MCP server \`${config.command}\``;
  }

  /** Read once, at start-up: a server cannot change what a running runner offers. */
  async listTools(): Promise<LocalTool[]> {
    const { tools } = await (await this.connect()).listTools();
    return tools.map((tool) => this.bridge(tool));
  }

  async close(): Promise<void> {
    const client = await this.connection?.catch(() => undefined);
    await client?.close();
  }

  private bridge({ name, title, description = '', inputSchema, annotations }: Tool): LocalTool {
    return {
      origin: `${this.label} (as ${JSON.stringify(name)})`,
      definition: {
        name: (this.config.prefix + name).replace(/[^\w.-]/g, '_').replace(/^[\d.-]/, '_$&'),
        description,
        type: 'client',
        display_name: (title ?? annotations?.title)?.slice(0, 256),
        category: 'mcp',
        // A server's hints may raise a risk, but only an admin lowers one.
        risk: annotations?.destructiveHint && !annotations.readOnlyHint ? 'dangerous' : 'caution',
        client: { input_schema: inputSchema },
      },
      run: (args, context) => this.call(name, args, context),
    };
  }

  private async call(
    name: string,
    args: Record<string, unknown>,
    { signal, progress }: ToolContext,
  ): Promise<unknown> {
    refuseInexact(args);
    const client = await this.connect();
    const { content, structuredContent, isError } = await client
      .callTool({ name, arguments: args }, { signal, timeout: CALL_TIME_LIMIT_MS, onprogress: progress })
      .catch((error: unknown) => {
        if (!client.transport) throw new OutcomeUnknown(`${this.label} stopped during the call`);
        throw new ToolError('dependency', messageOf(error));
      });
    if (!isError) return { content, structuredContent };
    const texts = content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
    throw new ToolError('dependency', texts.join('\n'), { recoverable: true });
  }

  /** A server that has stopped is started again by the next call. */
  private connect(): Promise<Client> {
    this.connection ??= this.start().catch((error: unknown) => {
      this.connection = undefined;
      throw new ToolError('dependency', `Could not start ${this.label}: ${messageOf(error)}`);
    });
    return this.connection;
  }

  private async start(): Promise<Client> {
    const { Client } = await import('@modelcontextprotocol/client');
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
    const versionNegotiation = { mode: 'auto', probe: { timeoutMs: PROBE_TIME_LIMIT_MS } } as const;
    const client = new Client({ name: 'toolbooth-runner', version: '1' }, { versionNegotiation });
    const launch = {
      command: 'bash',
      args: ['-c', this.config.command],
      cwd: this.cwd,
      env: this.environment,
    };
    await client.connect(new StdioClientTransport(launch), { timeout: START_TIME_LIMIT_MS });
    client.onclose = () => {
      this.connection = undefined;
    };
    return client;
  }
}

/** The MCP client writes plain JSON, and a rounded id would not be the one that was approved. */
function refuseInexact(value: unknown): void {
  if (typeof value === 'bigint') {
    throw new ToolError(
      'validation',
      `${value} is too large a number to pass to a local MCP server exactly.`,
    );
  }
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(refuseInexact);
}

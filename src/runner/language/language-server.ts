// A client of one language server. The server runs in the sandbox, because it may run the workspace's code.
import { EventEmitter, once } from 'node:events';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { MessageConnection } from 'vscode-jsonrpc/node';
import { messageOf, ToolError } from '../../sdk/tool-error.js';
import type { LanguageServerConfig } from '../config.js';
import { extensionOf } from '../search/ripgrep.js';
import type { ProcessGroup } from '../shell/process-group.js';
import type { Document } from '../workspace/document.js';
import type { Location } from '../workspace/workspace.js';
import { CLIENT_CAPABILITIES, type Diagnostic, type FileEvent, languageIdOf } from './protocol.js';

/** A server that publishes diagnostics may do so in several rounds; this long a pause ends them. */
const SETTLE_MS = 300;

export function uriOf(absolute: string): string {
  return pathToFileURL(absolute).href;
}

export class LanguageServer {
  running = true;
  private pullsDiagnostics = false;
  private version = 0;
  private complaint = '';
  private readonly published = new EventEmitter();

  private constructor(
    private readonly config: LanguageServerConfig,
    private readonly group: ProcessGroup,
    private readonly connection: MessageConnection,
  ) {
    group.child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.complaint = (this.complaint + text).slice(-1000);
    });
    connection.onNotification('textDocument/publishDiagnostics', ({ uri, version, diagnostics }) => {
      if ((version ?? this.version) === this.version)
        this.published.emit(decodeURIComponent(uri), diagnostics);
    });
    // Servers wait for these answers. There are no settings to give, and the rest needs no action.
    connection.onRequest((method, params) =>
      method === 'workspace/configuration' ? (params as { items: unknown[] }).items.map(() => ({})) : null,
    );
    connection.listen();
  }

  static async start(config: LanguageServerConfig, launch: () => ProcessGroup): Promise<LanguageServer> {
    const rpc = await import('vscode-jsonrpc/node');
    const group = launch();
    // The library's own writer leaves a rejection unhandled when the server has gone; its exit is reported below.
    const writer = new rpc.StreamMessageWriter(group.child.stdin);
    const write = writer.write.bind(writer);
    writer.write = (message) => write(message).catch(() => undefined);
    const connection = rpc.createMessageConnection(new rpc.StreamMessageReader(group.child.stdout), writer);
    const server = new LanguageServer(config, group, connection);
    void group.ended
      .catch(() => undefined)
      .then(() => {
        server.running = false;
        connection.dispose();
      });
    return server;
  }

  async initialize(root: string, signal: AbortSignal): Promise<void> {
    const { capabilities } = await this.request<{ capabilities: { diagnosticProvider?: unknown } }>(
      'initialize',
      {
        processId: null,
        clientInfo: { name: 'toolbooth' },
        rootUri: uriOf(root),
        workspaceFolders: [{ uri: uriOf(root), name: basename(root) }],
        capabilities: CLIENT_CAPABILITIES,
      },
      signal,
    );
    this.pullsDiagnostics = Boolean(capabilities.diagnosticProvider);
    await this.connection.sendNotification('initialized', {});
  }

  async request<Answer>(method: string, params: object, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const done = new AbortController();
    const aborted = once(signal, 'abort', { signal: done.signal }).then(() => signal.throwIfAborted());
    try {
      return (await Promise.race([this.connection.sendRequest(method, params), aborted])) as Answer;
    } catch (error) {
      signal.throwIfAborted();
      throw await this.explain(error);
    } finally {
      done.abort();
    }
  }

  async filesChanged(changes: FileEvent[]): Promise<void> {
    if (changes.length > 0)
      await this.connection.sendNotification('workspace/didChangeWatchedFiles', { changes });
  }

  /** The file is open only for the task, so the server never holds a stale copy of it. */
  async withOpen<Result>(
    file: Location,
    { text }: Document,
    task: (uri: string) => Promise<Result>,
  ): Promise<Result> {
    const uri = uriOf(file.absolute);
    const languageId = this.config.language_id ?? languageIdOf(extensionOf(file.path));
    const textDocument = { uri, languageId, version: ++this.version, text };
    await this.connection.sendNotification('textDocument/didOpen', { textDocument });
    try {
      return await task(uri);
    } finally {
      if (this.running)
        await this.connection.sendNotification('textDocument/didClose', { textDocument: { uri } });
    }
  }

  /** Of a file that has just been opened. */
  async diagnostics(uri: string, signal: AbortSignal): Promise<Diagnostic[]> {
    if (this.pullsDiagnostics) {
      const params = { textDocument: { uri } };
      return (
        (await this.request<{ items?: Diagnostic[] }>('textDocument/diagnostic', params, signal)).items ?? []
      );
    }
    const next = (until: AbortSignal): Promise<unknown[]> =>
      once(this.published, decodeURIComponent(uri), { signal: until });
    let [latest] = await next(signal);
    for (;;) {
      const newer = await next(AbortSignal.timeout(SETTLE_MS)).catch(() => null);
      if (!newer) return latest as Diagnostic[];
      signal.throwIfAborted();
      [latest] = newer;
    }
  }

  close(): Promise<void> {
    return this.group.kill();
  }

  private async explain(error: unknown): Promise<ToolError> {
    const server = `The language server \`${this.config.command}\``;
    if (this.running && !this.group.child.stdout.readableEnded) {
      return new ToolError('dependency', `${server} answered: ${messageOf(error)}`);
    }
    await this.close();
    return new ToolError('dependency', `${server} has stopped. ${this.complaint}`.trim(), {
      hint: 'In the sandbox, a server must be installed on PATH, in the workspace, or under a folder in shell.read.',
    });
  }
}

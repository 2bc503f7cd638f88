// Tools that take their schema from what they run.

import type { AgentConfig } from '../../contract/tool-configs/agent.js';
import type { AppConfig } from '../../contract/tool-configs/app.js';
import type { InternalConfig } from '../../contract/tool-configs/internal.js';
import type { McpConfig } from '../../contract/tool-configs/mcp.js';
import { draft, ToolBuilder } from './tool-builder.js';

export class AppToolBuilder extends ToolBuilder<AppConfig> {
  function(name: string): this {
    return this.configure({ function: name });
  }

  /** Values for the app that the model neither sees nor sets. */
  setup(setup: Record<string, unknown>): this {
    return this.configure({ setup });
  }

  /** Defaults for arguments, which the model may override. */
  input(input: Record<string, unknown>): this {
    return this.configure({ input });
  }

  sessionEnabled(enabled = true): this {
    return this.configure({ session_enabled: enabled });
  }
}

/** Runs a published app: `namespace/name@latest`, or `@3` for one version. */
export function appTool(name: string, ref: string): AppToolBuilder {
  return new AppToolBuilder(draft('app', name, { ref }));
}

/** Delegates to a published agent. */
export function agentTool(name: string, ref: string): ToolBuilder<AgentConfig> {
  return new ToolBuilder(draft('agent', name, { ref }));
}

/** A built-in, under a name and with settings of your own. */
export function internalTool(
  name: string,
  category: string,
  operation: string = name,
): ToolBuilder<InternalConfig> {
  return new ToolBuilder(draft('internal', name, { category, operation }));
}

/** A tool on a registered MCP server. */
export function mcpTool(name: string, server: string, toolName: string = name): ToolBuilder<McpConfig> {
  return new ToolBuilder(draft('mcp', name, { server, tool_name: toolName }));
}

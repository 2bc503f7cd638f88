import type { Format } from '../contract/catalog.js';
import type { JsonObject } from '../json/index.js';
import { aliasFor } from './alias.js';
import type { ExportableTool, Provider, StrictRewrite, Warn } from './provider.js';
import { PROVIDERS } from './providers/index.js';
import { toPortable } from './schemas/portable.js';
import { NotStrict } from './schemas/strict.js';

export interface ExportOptions {
  strict?: boolean;
}

export interface ExportedTools {
  tools: JsonObject[];
  warnings: string[];
}

/** The `tools` of a provider's request. A schema that the provider cannot take goes out looser, with a warning. */
export function exportTools(
  format: Format,
  tools: readonly ExportableTool[],
  options: ExportOptions = {},
): ExportedTools {
  const output = new ToolExport(format, options);
  for (const tool of tools) output.add(tool);
  return output.finish();
}

/** `exportTools` one tool at a time, so that a large catalog can be spread over turns of the event loop. */
export class ToolExport {
  private readonly provider: Provider;
  private readonly toStrict: StrictRewrite | undefined;
  private readonly definitions: ReturnType<Provider['define']>[] = [];
  private readonly warnings = new Set<string>();

  constructor(
    private readonly format: Format,
    { strict = false }: ExportOptions,
  ) {
    this.provider = PROVIDERS[format];
    this.toStrict = strict ? this.provider.startStrict?.() : undefined;
    if (strict && !this.toStrict) {
      this.warnings.add(`The ${format} format has no strict mode, so the schemas are exported without it.`);
    }
  }

  add(tool: ExportableTool): void {
    const warn: Warn = (warning) => this.warnings.add(`${tool.name}: ${warning}`);
    const portable = toPortable(tool.inputSchema, warn);
    const fitted = this.provider.fitSchema?.(portable, warn) ?? portable;
    const strict = this.tryStrict(fitted, warn);
    const inputSchema = { ...(strict ?? fitted), type: 'object' } as const;
    const offered = { ...tool, name: aliasFor(tool.name), inputSchema };
    this.definitions.push(this.provider.define(offered, strict !== undefined));
  }

  finish(): ExportedTools {
    const { maxTools = Number.POSITIVE_INFINITY, join } = this.provider;
    const warnings = [...this.warnings];
    if (this.definitions.length > maxTools) {
      warnings.unshift(
        `There are ${this.definitions.length} tools, and ${this.format} takes ${maxTools} in one request. ` +
          'Narrow them with `select`, or mark some `deferred` and import the built-in `tool_search`.',
      );
    }
    return { tools: join?.(this.definitions) ?? this.definitions, warnings };
  }

  private tryStrict(schema: JsonObject, warn: Warn): JsonObject | undefined {
    try {
      return this.toStrict?.(schema, warn);
    } catch (error) {
      if (!(error instanceof NotStrict)) throw error;
      warn(`exported without strict mode, because ${error.message}.`);
      return undefined;
    }
  }
}

// What the adapters share: the catalog as functions that send each call through the gate.
import type { ObjectSchema } from '../../contract/provider-shapes.js';
import type { Toolbooth } from '../client.js';
import type { Turn } from '../resources/batches.js';
import type { FinishOptions } from '../resources/calls.js';

export interface AdapterOptions
  extends Omit<Turn, 'format' | 'calls' | 'tools'>,
    Pick<FinishOptions, 'onHold'> {
  /** A selector. The default is every tool that the key could run. */
  select?: string | string[];
  /** Told what the catalog could not say exactly. */
  onWarning?(warning: string): void;
}

export interface GatedTool {
  name: string;
  description: string;
  schema: ObjectSchema;
  /** `input` is an object, or the text that the model wrote. Aborting cancels the call. */
  run(
    input: unknown,
    id: string | undefined,
    signal: AbortSignal | undefined,
  ): Promise<{ text: string; isError: boolean }>;
}

/** A framework may talk to any provider. This format's schemas suit them all, and its results are text with an error flag. */
const format = 'anthropic';

export async function gatedTools(booth: Toolbooth, options: AdapterOptions): Promise<GatedTool[]> {
  const { select: selector, onHold, onWarning, ...setting } = options;
  const select = selector === undefined ? undefined : [selector].flat().join(',');
  if (select === '') return [];
  const { tools, warnings } = await booth.catalog.get({ format, select, session_id: setting.session_id });
  for (const warning of warnings) onWarning?.(warning);

  return tools.map(({ name, description, input_schema }) => ({
    name,
    description,
    schema: input_schema,
    async run(input, id, signal) {
      const turn = {
        ...setting,
        format,
        tools: select?.split(','),
        calls: [{ type: 'tool_use', id, name, input }],
      } as const;
      const [result] = await booth.turn(turn, { onHold, signal, cancelOnAbort: true });
      const content = result?.content ?? '';
      const text =
        typeof content === 'string'
          ? content
          : content
              .map((part) => (part.type === 'text' ? part.text : '[The image is not shown.]'))
              .join('\n');
      return { text, isError: result?.is_error ?? true };
    },
  }));
}

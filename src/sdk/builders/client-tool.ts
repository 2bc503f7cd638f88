import type { ClientConfig } from '../../contract/tool-configs/client.js';
import type { ToolInput } from '../../contract/tools.js';
import type { ToolContext } from '../tool-context.js';
import type { Flat, ObjectOf, Parameter } from './parameters.js';
import { isStandard, type JsonSchema, parseWith, type StandardSchema } from './standard-schema.js';
import { draft, ToolBuilder } from './tool-builder.js';

/** A definition, as the API takes it, that also carries its handler. The extra members are not enumerable. */
export type LocalTool<Args = never> = ToolInput & {
  definition: ToolInput;
  handler(args: Args, context: ToolContext): Promise<unknown>;
  build(): LocalTool<Args>;
};

export class ClientToolBuilder<Args> extends ToolBuilder<ClientConfig> {
  param<Name extends string, Given extends Parameter>(
    name: Name,
    parameter: Given,
  ): ClientToolBuilder<Flat<Omit<Args, Name> & ObjectOf<Record<Name, Given>>>> {
    return new ClientToolBuilder(this.withParam(name, parameter).draft);
  }

  /** All the arguments at once: a Zod object, any other Standard JSON Schema, or plain JSON Schema. */
  inputSchema<Parsed = Record<string, unknown>>(
    input: StandardSchema<Parsed> | PlainSchema,
  ): ClientToolBuilder<Parsed> {
    return new ClientToolBuilder({ ...this.draft, input });
  }

  outputSchema(output: StandardSchema | JsonSchema): this {
    return this.with({ output });
  }

  /** How a reviewer is shown the arguments. */
  preview(preview: NonNullable<ClientConfig['preview']>): this {
    return this.configure({ preview });
  }

  /** Ends the definition. What the handler returns is the result, and what it throws is the error. */
  handler(run: (args: Args, context: ToolContext) => unknown): LocalTool<Args> {
    const { input } = this.draft;
    const definition = this.build();
    const handler = async (args: Args, context: ToolContext): Promise<unknown> =>
      run(input && isStandard(input) ? ((await parseWith(input, args)) as Args) : args, context);
    const local = Object.defineProperties(
      { ...definition },
      { definition: { value: definition }, handler: { value: handler }, build: { value: () => local } },
    ) as LocalTool<Args>;
    return local;
  }
}

type PlainSchema = JsonSchema & { '~standard'?: never };

/** A tool that your own process or a runner carries out. */
export function tool(name: string): ClientToolBuilder<Record<never, never>> {
  return new ClientToolBuilder(draft('client', name, {}));
}

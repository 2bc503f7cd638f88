// Only compiled, and never run.
import {
  array,
  boolean,
  type Call,
  callTool,
  defineToolset,
  enumOf,
  integer,
  number,
  obj,
  optional,
  string,
  Toolbooth,
  tool,
} from 'toolbooth/sdk';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

const book = tool('book')
  .param('city', string())
  .describe('The type survives the methods in between.')
  .param('nights', integer())
  .param('id', integer<number | bigint>())
  .param('budget', optional(number()))
  .param('class', enumOf(['economy', 'first']))
  .param('guests', array(obj({ name: string(), child: optional(boolean()) })))
  .requireApproval()
  .handler((args, context) => {
    expectTypeOf(args).toEqualTypeOf<{
      city: string;
      nights: number;
      id: number | bigint;
      budget?: number;
      class: 'economy' | 'first';
      guests: { name: string; child?: boolean }[];
    }>();
    expectTypeOf(context.call).toEqualTypeOf<Call>();
  });

tool('zod')
  .inputSchema(
    z.object({ day: z.string().transform((text) => new Date(text)), count: z.number().default(1) }),
  )
  .handler((args) => expectTypeOf(args).toEqualTypeOf<{ day: Date; count: number }>());

tool('plain')
  .inputSchema({ type: 'object' })
  .handler((args) => expectTypeOf(args).toEqualTypeOf<Record<string, unknown>>());

// @ts-expect-error There is no such parameter.
tool('none').handler((args) => args.city);
// @ts-expect-error Only a client tool has a handler.
callTool('refund', 'https://shop.example.com').handler;

const booth = new Toolbooth({ handlers: [book] });
defineToolset({ name: 'travel', tools: [book] });
await booth.tools.put(book);
await booth.imports.tools([book, callTool('refund', 'https://shop.example.com').method('PUT')]);

const [result] = await booth.turn({ format: 'anthropic', calls: [] });
expectTypeOf(result.tool_use_id).toBeString();
const { tools } = await booth.catalog.get({ format: 'openai-chat' });
expectTypeOf(tools[0].function.name).toBeString();
expectTypeOf((await booth.calls.list()).data).toEqualTypeOf<Call[]>();
for await (const call of booth.calls.list()) expectTypeOf(call).toEqualTypeOf<Call>();

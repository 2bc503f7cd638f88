import { RISKS } from '../contract/policy.js';
import { Problem } from '../contract/problem.js';
import type { ToolInput } from '../contract/tools.js';
import { DEFAULTS, type Definition } from './definition.js';

/** For each guarded field, its values from the least strict to the most. */
const STRICTNESS = {
  risk: RISKS,
  require_approval: [false, true],
  idempotent: [true, false],
  hidden: [false, true],
  enabled: [true, false],
} as const;

type Guarded = keyof typeof STRICTNESS;

export function checkRunnerOwns(subject: string, tool: Definition): void {
  if (tool.runner === subject) return;
  throw new Problem(
    'forbidden',
    `The tool ${tool.name} is not this runner's. Register yours under another name.`,
  );
}

/**
 * A runner's definition as it may be stored. `last` is the name's latest version even if it was deleted,
 * so that deleting a tool and registering it again loosens nothing.
 */
export function asRunnersTool(subject: string, input: ToolInput, last: Definition | undefined): ToolInput {
  if (input.type !== 'client') throw new Problem('forbidden', 'A runner key can register only client tools.');
  if (input.runner !== undefined && input.runner !== subject) {
    throw new Problem('forbidden', 'A runner key can register tools only for its own subject.');
  }
  const kept: Record<string, unknown> = {};
  for (const field of Object.keys(STRICTNESS) as Guarded[]) {
    const order: readonly unknown[] = STRICTNESS[field];
    if (!last || order.indexOf(input[field] ?? DEFAULTS[field]) >= order.indexOf(last[field])) continue;
    if (input[field] !== undefined) {
      throw new Problem(
        'forbidden',
        `${input.name} has ${field}: ${last[field]}. Only an admin can make that less strict.`,
      );
    }
    kept[field] = last[field];
  }
  return { ...input, ...kept, runner: subject };
}

import { Type } from '@sinclair/typebox';
import { anyJson, closed } from '../../../contract/shapes.js';
import type { JsonValue } from '../../../json/index.js';
import { MEMORY } from '../../../sessions/overview.js';
import { type Builtin, defineBuiltin } from '../builtin.js';
import { stateOf } from '../session-state.js';

const common = { category: 'memory', risk: 'safe', repeatable: true, needsSession: true } as const;
const key = Type.String({
  minLength: 1,
  maxLength: 200,
  description: 'The name that the value is kept under.',
});

const memorySet = defineBuiltin({
  ...common,
  name: 'memory_set',
  description: 'Remembers a value for the rest of this session. It replaces what the key held before.',
  input: closed({ key, value: anyJson({ description: 'Text, or any other JSON value.' }) }),
  async run(step, platform) {
    await stateOf(step, platform, MEMORY).set(step.args.key, step.args.value as JsonValue);
    return { kind: 'result', value: { key: step.args.key, stored: true } };
  },
});

const memoryGet = defineBuiltin({
  ...common,
  name: 'memory_get',
  description: 'Recalls the value that was remembered under a key in this session.',
  input: closed({ key }),
  async run(step, platform) {
    const value = await stateOf(step, platform, MEMORY).get(step.args.key);
    return {
      kind: 'result',
      value: { key: step.args.key, found: value !== undefined, value: value ?? null },
    };
  },
});

const memoryGetAll = defineBuiltin({
  ...common,
  name: 'memory_getall',
  description: 'Recalls everything that was remembered in this session, by key.',
  input: closed({}),
  run: async (step, platform) => ({ kind: 'result', value: await stateOf(step, platform, MEMORY).all() }),
});

const memoryDelete = defineBuiltin({
  ...common,
  name: 'memory_delete',
  description: 'Forgets the value under a key.',
  input: closed({ key }),
  async run(step, platform) {
    const deleted = await stateOf(step, platform, MEMORY).delete(step.args.key);
    return { kind: 'result', value: { key: step.args.key, deleted } };
  },
});

export const MEMORY_BUILTINS: Builtin[] = [memorySet, memoryGet, memoryGetAll, memoryDelete];

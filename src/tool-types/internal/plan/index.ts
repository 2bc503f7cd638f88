import { Type } from '@sinclair/typebox';
import { CallFailure } from '../../../contract/call-error.js';
import { choice, closed } from '../../../contract/shapes.js';
import { PLAN, WHOLE } from '../../../sessions/overview.js';
import { type Builtin, defineBuiltin } from '../builtin.js';
import { stateOf } from '../session-state.js';

const STEP_STATUSES = ['pending', 'in_progress', 'completed', 'skipped', 'failed'] as const;
const MAX_STEPS = 200;

type PlanStep = {
  number: number;
  title: string;
  status: (typeof STEP_STATUSES)[number];
  note: string | null;
};
type Plan = { title: string | null; steps: PlanStep[] };

const common = { category: 'plan', risk: 'safe', repeatable: true, needsSession: true } as const;
const line = { minLength: 1, maxLength: 2000 };

const planCreate = defineBuiltin({
  ...common,
  name: 'plan_create',
  description:
    'Writes down a numbered plan for a task of several steps. It replaces any earlier plan of this session.',
  input: closed({
    steps: Type.Array(Type.String(line), { minItems: 1, maxItems: MAX_STEPS, description: 'In order.' }),
    title: Type.Optional(Type.String({ ...line, description: 'What the plan is for.' })),
  }),
  async run(step, platform) {
    const plan: Plan = {
      title: step.args.title ?? null,
      steps: step.args.steps.map((title, index) => ({
        number: index + 1,
        title,
        status: 'pending',
        note: null,
      })),
    };
    await stateOf(step, platform, PLAN).set(WHOLE, plan);
    return { kind: 'result', value: plan };
  },
});

const planUpdate = defineBuiltin({
  ...common,
  name: 'plan_update',
  description: 'Changes one step of the plan, and returns the whole plan.',
  input: closed({
    step: Type.Integer({ minimum: 1, maximum: MAX_STEPS, description: "The step's number, from 1." }),
    status: Type.Optional(choice(STEP_STATUSES)),
    title: Type.Optional(Type.String({ ...line, description: 'New wording for the step.' })),
    note: Type.Optional(Type.String({ ...line, description: 'What was found or done.' })),
  }),
  async run(step, platform) {
    const { step: number, ...changes } = step.args;
    const plan = await stateOf(step, platform, PLAN).update<Plan>(WHOLE, (stored) => {
      const current = stored as Plan | undefined;
      if (!current)
        throw new CallFailure('not_found', 'There is no plan yet.', { hint: 'Make one with plan_create.' });
      if (number > current.steps.length) {
        throw new CallFailure('validation', `/step: the plan's steps are 1 to ${current.steps.length}.`);
      }
      return {
        ...current,
        steps: current.steps.map((one) => (one.number === number ? { ...one, ...changes } : one)),
      };
    });
    return { kind: 'result', value: plan };
  },
});

const planLoad = defineBuiltin({
  ...common,
  name: 'plan_load',
  description: "Returns this session's plan with the status of each step. It has no steps until one is made.",
  input: closed({}),
  async run(step, platform) {
    return {
      kind: 'result',
      value: (await stateOf(step, platform, PLAN).get(WHOLE)) ?? { title: null, steps: [] },
    };
  },
});

export const PLAN_BUILTINS: Builtin[] = [planCreate, planUpdate, planLoad];

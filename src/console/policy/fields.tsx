import type { VNode } from 'preact';
import type { Rule } from '../../contract/policy.js';
import { booth } from '../api.js';
import { isSame } from '../changes.js';
import { groups, namesIn, OFFERED, seconds, selector, words } from '../config/fields.js';
import { type Field, type FieldOptions, type Fields, FieldView, kindOfField } from '../forms/field.js';
import { group, list, map } from '../forms/nested.js';
import {
  choice,
  code,
  count,
  labelled,
  line,
  number,
  several,
  text,
  tick,
  useTyped,
} from '../forms/simple.js';
import { Input } from '../ui/fields.js';
import { plainly } from '../ui/text.js';

export const PRESETS = {
  paranoid: 'Paranoid: asks for every call',
  balanced: 'Balanced: asks from caution up',
  trusting: 'Trusting: asks for dangerous tools',
  unrestricted: 'Unrestricted: asks for none',
};

export const PER = {
  user: 'Each customer',
  session: 'Each session',
  subject: "Each key's holder",
  tenant: 'Everyone together',
};

export const DETECTORS = {
  card: 'Card numbers',
  iban: 'IBANs',
  email: 'Email addresses',
  secret: 'Well-known tokens and keys',
};

const byReviewers = ({ by }: { by?: unknown }): boolean => by !== 'user';

const ESCALATION = group('Escalation', {
  after: seconds('After', { required: true }),
  groups: groups('These groups may decide too', { required: true }),
});

function terms(placeholder?: string): Fields {
  return {
    quorum: count('Approvals needed', { placeholder, when: byReviewers }),
    groups: groups('From the groups', { placeholder: placeholder ?? 'Any reviewer', when: byReviewers }),
    expires_in: seconds('Held for at most', { placeholder }),
    remind_after: seconds('Remind after', { placeholder: placeholder ?? 'Never' }),
    escalate: list('Escalations', ESCALATION, { when: byReviewers }),
  };
}

const AS_DEFAULT = 'The default';

/** What a rule and a budget both have. */
function asking(approval: Fields): Fields {
  return {
    approval: group('Who approves', approval, { when: ({ effect }) => effect === 'ask' }),
    reason: text('Reason', { hint: 'Reviewers read it, and so does the agent if it is denied.' }),
  };
}

const RULE_TERMS: Fields = {
  by: choice(
    'Decided by',
    [
      ['reviewer', 'Reviewers'],
      ['user', 'The customer it is for'],
    ],
    { placeholder: 'Reviewers' },
  ),
  ...terms(AS_DEFAULT),
  allow_self: choice(
    'Approving their own call',
    [
      [true, 'Allowed'],
      [false, 'Not allowed'],
    ],
    { placeholder: AS_DEFAULT, when: byReviewers },
  ),
};

const RULE = group(
  'Rule',
  {
    name: line('Name', { required: true }),
    tools: selector('Tools'),
    when: code('When', {
      hint: 'A condition, such as args.cents > 10000. Without one, the rule is for every call.',
    }),
    effect: choice(
      'Then',
      [
        ['ask', 'Ask a person'],
        ['deny', 'Deny'],
        ['allow', 'Allow'],
      ],
      { required: true },
    ),
    ...asking(RULE_TERMS),
    watch: tick('Only watch', { hint: 'It decides nothing. Each call shows what it would have decided.' }),
  },
  { blank: { effect: 'ask' } },
);

/** The first rule that matches speaks, so one without a condition hides the later ones for its tools. */
export function hiddenBy(rules: Rule[], index: number): Rule | undefined {
  const plain = (tools: unknown): unknown =>
    Array.isArray(tools) ? tools.map((term) => String(term).replace(/^tool:/, '')) : (tools ?? true);
  const tools = plain(rules[index]?.tools);
  return rules
    .slice(0, index)
    .find(
      (rule) =>
        rule?.name &&
        !rule.when &&
        !rule.watch &&
        rule.tools !== null &&
        [true, tools].some((all) => isSame(plain(rule.tools), all)),
    );
}

const ruleList = kindOfField((props): VNode => {
  const { field, value } = props;
  const all = (Array.isArray(value) ? value : []) as unknown as Rule[];
  const cautionAt = (index: number): string | undefined => {
    const earlier = hiddenBy(all, index);
    return earlier && `It is never reached: ${earlier.name} comes first, and matches all its calls.`;
  };
  return (
    <FieldView
      {...props}
      field={list(field.label, RULE, { hint: field.hint, keepsEmpty: field.keepsEmpty, cautionAt })}
    />
  );
});

export function rules(options?: FieldOptions): Field {
  return ruleList('Rules', { item: RULE, ...options });
}

/** A plain number is stored as one, and anything else as an expression. */
const amount = kindOfField((props): VNode => {
  const typed = useTyped(
    props,
    (value) => (value === undefined ? '' : plainly(value)),
    (written) => {
      const trimmed = written.trim();
      return /^\d/.test(trimmed) && String(Number(trimmed)) === trimmed
        ? Number(trimmed)
        : trimmed || undefined;
    },
  );
  return <Input {...labelled(props)} {...typed} />;
});

const BUDGET = group(
  'Budget',
  {
    name: line('Name'),
    per: choice('Counted for', Object.entries(PER), { required: true }),
    by: line('And apart for each', { hint: 'An expression, such as facts.charge.id.' }),
    tools: selector('Tools'),
    calls: count('Calls, at most'),
    usd: number('Dollars, at most', { hint: "Of the tools' own costs." }),
    sum: amount('Adds up', { hint: 'What each call adds, such as args.cents.' }),
    max: amount('That sum, at most', { hint: 'A number, or an expression such as facts.charge.amount.' }),
    window: seconds('Starts afresh after', { placeholder: 'Never' }),
    effect: choice(
      'Beyond it',
      [
        ['deny', 'Deny'],
        ['ask', 'Ask a person'],
      ],
      { placeholder: 'Deny, by default' },
    ),
    ...asking(terms(AS_DEFAULT)),
  },
  { blank: { per: 'user' } },
);

const FACT = group('Fact', {
  name: line('Name', { required: true, hint: 'Rules read it as facts.NAME.' }),
  tools: selector('Tools'),
  from: line('Looked up with', {
    required: true,
    hint: 'An idempotent tool.',
    names: () => namesIn(booth.tools.list(OFFERED)),
  }),
  arguments: map('Its arguments', 'Argument', line('Expression'), { hint: 'Such as id and args.charge.' }),
  when: code('Only when', { rare: true }),
  each: code('Once for each item of', {
    rare: true,
    hint: 'The arguments can read item, and the fact is a list.',
  }),
});

const MARK = group('Mark', {
  name: line('Name', { required: true, hint: 'Rules read it as marks.NAME.' }),
  tools: selector('Tools', { required: true, placeholder: '' }),
  values: code('Values', {
    hint: 'What to remember of a result, such as result.data.map(c, c.email). Without it, the calls that ran.',
  }),
});

const SHAPE = group('Result rule', {
  tools: selector('Tools'),
  keep: words('Keep only', { hint: 'Paths such as data.*.id, separated by commas.' }),
  drop: words('Drop', { hint: 'Paths, likewise.' }),
  redact: several('Redact', { options: Object.entries(DETECTORS), dropsEmpty: true }),
  max_chars: count('Characters shown to the model, at most'),
});

export const POLICY_FIELDS: Fields = {
  preset: choice('Where no rule speaks', Object.entries(PRESETS), { required: true }),
  rules: rules({ hint: 'The first that matches a call speaks.', keepsEmpty: true }),
  budgets: list('Budgets', BUDGET, { hint: 'Limits on what calls add up to.', keepsEmpty: true }),
  facts: list('Facts', FACT, { hint: 'What Toolbooth looks up before it judges a call.' }),
  marks: list('Marks', MARK, { hint: 'What each session remembers of what its model was shown.' }),
  results: list('Results', SHAPE, { hint: 'What is taken out of results before they are stored.' }),
  approval: group('Who approves, by default', {
    ...terms(),
    allow_self: tick('People may approve their own calls'),
  }),
  ask_above_usd: number('Ask when a call costs more dollars than'),
};

import type { VNode } from 'preact';
import type { Call } from '../../contract/calls.js';
import { Section } from '../ui/layout.js';
import { Notice } from '../ui/states.js';
import { Text } from '../ui/text.js';
import { Value } from '../ui/values.js';
import { inWords, withoutRoutes } from '../wording.js';

/** The facts that the gate found for itself. Unlike the arguments, they do not come from the agent. */
export function LookedUp({ call: { facts = {}, fact_errors = {}, status } }: { call: Call }): VNode | null {
  const [hasValues, errors] = [Object.keys(facts).length > 0, Object.entries(fact_errors)];
  if (!hasValues && errors.length === 0) return null;
  return (
    <Section title="What Toolbooth looked up">
      {errors.map(([name, error]) => (
        <Notice key={name} tone="warn">
          <Text>{`${inWords(name)} could not be looked up. ${withoutRoutes(error)}`}</Text>
        </Notice>
      ))}
      {hasValues && (
        <div class="card">
          <Value of={facts} />
        </div>
      )}
      {status === 'pending_approval' && (
        <small>This is looked up again after approval, before anything is sent.</small>
      )}
    </Section>
  );
}

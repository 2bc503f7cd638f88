import type { Question, ToolFacts } from '../../src/policy/verdict.js';

export function toolFacts(fields: Partial<ToolFacts> = {}): ToolFacts {
  return {
    name: 'refund',
    type: 'call',
    category: 'billing',
    risk: 'caution',
    cost_tier: 'free',
    require_approval: false,
    idempotent: false,
    enabled: true,
    hidden: false,
    ...fields,
  };
}

export function question(fields: Partial<Question> = {}): Question {
  return {
    tool: toolFacts(),
    args: {},
    context: {},
    session: null,
    subject: 'agent',
    userId: null,
    layers: [],
    toolsets: new Map(),
    ...fields,
  };
}

export const vocabulary = {
  tools: new Set(['refund', 'grep', 'bash', 'delete_file', 'github.read', 'github.merge', 'web']),
  categories: new Set(['billing', 'search', 'file-edit', 'web']),
  toolsets: new Set(['support']),
};

// Reads definitions and the roles of names off a syntax tree.
import type { SgNode } from '@ast-grep/napi';
import type { Grammar, SymbolKind } from './grammars.js';

export interface Definition {
  name: SgNode;
  kind: SymbolKind;
  /** The class, module or function that it is defined in. */
  container: string | null;
}

export type Role = 'definition' | 'import' | 'call' | 'reference';

const FUNCTION_VALUES = new Set(['arrow_function', 'function_expression', 'generator_function', 'lambda']);
const GO_TYPES: Record<string, SymbolKind> = { struct_type: 'class', interface_type: 'interface' };
/** The field that holds what is called, for each kind of call. */
const CALLEES: Record<string, string> = {
  call_expression: 'function',
  call: 'function',
  new_expression: 'constructor',
  method_invocation: 'name',
  object_creation_expression: 'type',
  macro_invocation: 'macro',
};
/** The field that holds the last name of `a.b` or `a::b`. */
const MEMBERS: Record<string, string> = {
  member_expression: 'property',
  attribute: 'attribute',
  selector_expression: 'field',
  field_expression: 'field',
  scoped_identifier: 'name',
};

function kindOf(node: SgNode | null): string {
  return String(node?.kind());
}

function nameOf(node: SgNode, grammar: Grammar): SgNode | null {
  if (grammar.definitions[kindOf(node)] === undefined) return null;
  const name = node.field('name') ?? node.field('property') ?? node.field('left');
  return grammar.names.includes(kindOf(name)) ? name : null;
}

/** Null for what is no symbol: a destructuring, or a function's local variable. */
export function definitionOf(node: SgNode, grammar: Grammar): Definition | null {
  const name = nameOf(node, grammar);
  if (!name) return null;
  const ancestors = node.ancestors();
  const outer = ancestors.find((ancestor) => kindOf(ancestor) === 'impl_item' || nameOf(ancestor, grammar));
  const isMember = outer && ['class', 'interface'].includes(grammar.definitions[kindOf(outer)] ?? 'class');
  let kind =
    GO_TYPES[kindOf(node) === 'type_spec' ? kindOf(node.field('type')) : ''] ?? declaredKind(node, grammar);
  if (kind === 'function' && isMember) kind = 'method';
  if (kind === 'variable' && ancestors.some((ancestor) => isFunction(ancestor, grammar))) return null;
  const receiver = node.field('receiver')?.find({ rule: { kind: 'type_identifier' } });
  const container = receiver ?? (outer && (nameOf(outer, grammar) ?? outer.field('type')));
  return { name, kind, container: container?.text() ?? null };
}

function declaredKind(node: SgNode, grammar: Grammar): SymbolKind {
  const kind = grammar.definitions[kindOf(node)] ?? 'variable';
  const value = node.field('value') ?? node.field('right');
  return kind === 'variable' && FUNCTION_VALUES.has(kindOf(value)) ? 'function' : kind;
}

function isFunction(node: SgNode, grammar: Grammar): boolean {
  return (
    FUNCTION_VALUES.has(kindOf(node)) ||
    ['function', 'method'].includes(grammar.definitions[kindOf(node)] ?? '')
  );
}

export function roleOf(name: SgNode, grammar: Grammar): Role {
  const parent = name.parent();
  if (parent && nameOf(parent, grammar)?.id() === name.id()) return 'definition';
  if (name.ancestors().some((ancestor) => grammar.imports.includes(kindOf(ancestor)))) return 'import';
  const callee = parent && fills(name, MEMBERS) ? parent : name;
  return fills(callee, CALLEES) ? 'call' : 'reference';
}

/** Whether a node stands in the field that `fields` names for its parent's kind. */
function fills(node: SgNode, fields: Record<string, string>): boolean {
  const parent = node.parent();
  const field = fields[kindOf(parent)];
  return field !== undefined && parent?.field(field)?.id() === node.id();
}

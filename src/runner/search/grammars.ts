// What each language's syntax tree calls its definitions, names, imports and calls.

export const SYMBOL_KINDS = [
  'function',
  'method',
  'class',
  'interface',
  'type',
  'enum',
  'variable',
  'module',
] as const;
export type SymbolKind = (typeof SYMBOL_KINDS)[number];

export const LANGUAGES = ['typescript', 'javascript', 'python', 'go', 'rust', 'java'] as const;
export type Language = (typeof LANGUAGES)[number];

export interface Grammar {
  language: Language;
  /** The parser's name in ast-grep. */
  parser: string;
  extensions: string[];
  definitions: Record<string, SymbolKind>;
  /** Nodes that stand for a name. Comments and strings hold none. */
  names: string[];
  imports: string[];
}

const scriptDefinitions: Grammar['definitions'] = {
  function_declaration: 'function',
  generator_function_declaration: 'function',
  method_definition: 'method',
  class_declaration: 'class',
  variable_declarator: 'variable',
};

const javascript: Grammar = {
  language: 'javascript',
  parser: 'JavaScript',
  extensions: ['js', 'jsx', 'mjs', 'cjs'],
  definitions: { ...scriptDefinitions, field_definition: 'variable' },
  names: [
    'identifier',
    'property_identifier',
    'private_property_identifier',
    'shorthand_property_identifier',
    'shorthand_property_identifier_pattern',
  ],
  imports: ['import_statement'],
};

const typescript: Grammar = {
  language: 'typescript',
  parser: 'TypeScript',
  extensions: ['ts', 'mts', 'cts'],
  definitions: {
    ...scriptDefinitions,
    function_signature: 'function',
    method_signature: 'method',
    abstract_method_signature: 'method',
    abstract_class_declaration: 'class',
    public_field_definition: 'variable',
    interface_declaration: 'interface',
    type_alias_declaration: 'type',
    enum_declaration: 'enum',
    internal_module: 'module',
  },
  names: [...javascript.names, 'type_identifier'],
  imports: javascript.imports,
};

export const GRAMMARS: Grammar[] = [
  javascript,
  typescript,
  { ...typescript, parser: 'Tsx', extensions: ['tsx'] },
  {
    language: 'python',
    parser: 'python',
    extensions: ['py', 'pyi'],
    definitions: { function_definition: 'function', class_definition: 'class', assignment: 'variable' },
    names: ['identifier'],
    imports: ['import_statement', 'import_from_statement'],
  },
  {
    language: 'go',
    parser: 'go',
    extensions: ['go'],
    definitions: {
      function_declaration: 'function',
      method_declaration: 'method',
      method_elem: 'method',
      type_spec: 'type',
      type_alias: 'type',
      const_spec: 'variable',
      var_spec: 'variable',
    },
    names: ['identifier', 'type_identifier', 'field_identifier', 'package_identifier'],
    imports: ['import_declaration'],
  },
  {
    language: 'rust',
    parser: 'rust',
    extensions: ['rs'],
    definitions: {
      function_item: 'function',
      function_signature_item: 'function',
      macro_definition: 'function',
      struct_item: 'class',
      union_item: 'class',
      trait_item: 'interface',
      type_item: 'type',
      enum_item: 'enum',
      const_item: 'variable',
      static_item: 'variable',
      mod_item: 'module',
    },
    names: ['identifier', 'type_identifier', 'field_identifier', 'shorthand_field_identifier'],
    imports: ['use_declaration'],
  },
  {
    language: 'java',
    parser: 'java',
    extensions: ['java'],
    definitions: {
      method_declaration: 'method',
      constructor_declaration: 'method',
      class_declaration: 'class',
      record_declaration: 'class',
      interface_declaration: 'interface',
      annotation_type_declaration: 'interface',
      enum_declaration: 'enum',
      variable_declarator: 'variable',
    },
    names: ['identifier', 'type_identifier'],
    imports: ['import_declaration'],
  },
];

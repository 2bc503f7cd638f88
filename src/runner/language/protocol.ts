// The few parts of the Language Server Protocol that the tools use. Lines and characters count from 0.

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Diagnostic {
  range: Range;
  severity?: number;
  code?: string | number;
  source?: string;
  message: string;
}

export const SEVERITIES = ['error', 'warning', 'information', 'hint'] as const;

export type Place = { uri: string; range: Range } | { targetUri: string; targetSelectionRange: Range };

type MarkedText = string | { value: string };

export interface Hover {
  contents: MarkedText | MarkedText[];
}

export const FILE_EVENT = { created: 1, changed: 2, deleted: 3 } as const;

export interface FileEvent {
  uri: string;
  type: (typeof FILE_EVENT)[keyof typeof FILE_EVENT];
}

export const CLIENT_CAPABILITIES = {
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
  },
  textDocument: {
    definition: { linkSupport: true },
    references: {},
    hover: { contentFormat: ['markdown', 'plaintext'] },
    publishDiagnostics: { versionSupport: true },
    diagnostic: {},
  },
};

const LANGUAGE_IDS: Record<string, string[]> = {
  typescript: ['ts', 'mts', 'cts'],
  typescriptreact: ['tsx'],
  javascript: ['js', 'mjs', 'cjs'],
  javascriptreact: ['jsx'],
  python: ['py', 'pyi'],
  rust: ['rs'],
  ruby: ['rb'],
  csharp: ['cs'],
  kotlin: ['kt', 'kts'],
  c: ['h'],
  cpp: ['cc', 'cxx', 'hpp'],
  shellscript: ['sh', 'bash'],
};

/** For Go, Java and many more, the extension is the id. */
export function languageIdOf(extension: string): string {
  return Object.keys(LANGUAGE_IDS).find((id) => LANGUAGE_IDS[id]?.includes(extension)) ?? extension;
}

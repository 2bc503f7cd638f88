import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FieldError } from '../../contract/problem.js';
import { parseJson, stringifyJson } from '../../json/index.js';
import { TextArea } from '../ui/fields.js';

export interface JsonDraft<Value> {
  text: string;
  setText(text: string): void;
  /** Absent while the text is not JSON. Its shape is for the API to check. */
  value?: Value;
  fault?: string;
}

export function useJsonDraft<Value>(start: unknown): JsonDraft<Value> {
  const [text, setText] = useState(() => stringifyJson(start, 2));
  try {
    return { text, setText, value: parseJson(text) as Value };
  } catch (error) {
    return { text, setText, fault: `Not valid JSON: ${(error as Error).message}.` };
  }
}

interface JsonFieldProps {
  label: string;
  hint?: string;
  draft: JsonDraft<unknown>;
  faults?: FieldError[];
}

export function JsonField({ draft, faults, ...field }: JsonFieldProps): VNode {
  return (
    <TextArea
      {...field}
      code
      rows={Math.min(24, draft.text.split('\n').length + 2)}
      value={draft.text}
      onChange={draft.setText}
      faults={draft.fault ? [{ pointer: '', detail: draft.fault }] : faults}
    />
  );
}

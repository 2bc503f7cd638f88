import { isAlias, isMap, isNode, isScalar, isSeq, Scalar, visit } from 'yaml';
import { getOwn, type JsonValue, pointerSteps, pointerTo } from '../../json/index.js';
import type { YamlDocument } from '../../json/yaml.js';
import type { Fault } from './faults.js';

/** A value in a file, which knows the line of each of its parts. */
export class Located {
  constructor(
    readonly file: string,
    readonly value: JsonValue,
    /** Gives the document that it is in. For a file without one, its line. */
    private readonly place: (() => YamlDocument) | number,
    private readonly pointer = '',
  ) {}

  child(key: string | number): Located {
    const value = getOwn(this.value as Record<string, JsonValue>, String(key)) ?? null;
    return new Located(this.file, value, this.place, pointerTo(this.pointer, key));
  }

  /** Another value, at the same place. */
  holding(value: JsonValue): Located {
    return new Located(this.file, value, this.place, this.pointer);
  }

  /** Its items if it is a list, and else itself. */
  items(): Located[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.child(index)) : [this];
  }

  fault(pointer: string, detail: string): Fault {
    return {
      file: this.file,
      line: this.lineOf(pointer),
      detail: pointer ? `${pointer}: ${detail}` : detail,
    };
  }

  /** For a message of the server's, which may begin with a pointer. */
  faultIn(message: string): Fault {
    const [, pointer = '', detail = message] = /^(\/.*?): (.*)$/s.exec(message) ?? [];
    return this.fault(pointer, detail);
  }

  /** For a field that is missing, the line of what should hold it. */
  lineOf(pointer: string): number {
    if (typeof this.place === 'number') return this.place;
    const document = this.place();
    return document.lines.linePos(find(document, this.pointer + pointer).offset).line;
  }

  isUnquoted(pointer: string): boolean {
    const node = this.nodeAt(pointer);
    return isScalar(node) && node.type === Scalar.PLAIN;
  }

  /** Whether it defines a YAML anchor, which may be all that it is there for. */
  get hasAnchor(): boolean {
    const node = this.nodeAt('');
    const anchors: unknown[] = [];
    if (isNode(node)) visit(node, { Node: (_key, { anchor }) => void anchors.push(anchor) });
    return anchors.some(Boolean);
  }

  private nodeAt(pointer: string): unknown {
    return typeof this.place === 'number' ? null : find(this.place(), this.pointer + pointer).node;
  }
}

interface Position {
  node: unknown;
  offset: number;
}

function find(document: YamlDocument, pointer: string): Position {
  const { contents } = document.tree;
  let position: Position = { node: contents, offset: contents?.range?.[0] ?? 0 };
  for (const step of pointerSteps(pointer)) {
    const next = member(document, position.node, step);
    if (!next) break;
    position = next;
  }
  return position;
}

/** Follows aliases and merge keys to where the member is written. */
function member(document: YamlDocument, holder: unknown, step: string): Position | undefined {
  const node = isAlias(holder) ? holder.resolve(document.tree) : holder;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return isNode(item) ? { node: item, offset: item.range?.[0] ?? 0 } : undefined;
  }
  if (!isMap(node)) return undefined;
  const merged: unknown[] = [];
  for (const { key, value } of node.items) {
    if (!isScalar(key)) continue;
    // A field may be given as `<field>_file`.
    if (key.source === step || key.source === `${step}_file`)
      return { node: value, offset: key.range?.[0] ?? 0 };
    if (key.source === '<<') merged.push(...(isSeq(value) ? value.items : [value]));
  }
  return merged.map((source) => member(document, source, step)).find(Boolean);
}

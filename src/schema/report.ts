import type { FieldError } from '../contract/problem.js';
import { pointerTo } from '../json/index.js';
import type { SchemaNode } from './node.js';

export const MAX_ERRORS = 8;
/** A key can be megabytes long, and errors go into a model's context. */
const LONGEST_KEY = 200;

/** Where the errors of one place in a value go. Without a report, a check stops at its first failure. */
export class Report {
  private visited: Set<SchemaNode> | undefined;

  constructor(
    readonly pointer = '',
    readonly errors: FieldError[] = [],
    /** How many unions are being explained around this place. */
    readonly unionDepth = 0,
  ) {}

  at(key: string | number): Report {
    const isLong = typeof key === 'string' && key.length > LONGEST_KEY;
    const shown = isLong ? `${key.slice(0, LONGEST_KEY).toWellFormed()}…` : key;
    return new Report(pointerTo(this.pointer, shown), this.errors, this.unionDepth);
  }

  /** A report of the same place with its own errors, for trying one branch of a union. */
  fork(): Report {
    return new Report(this.pointer, [], this.unionDepth + 1);
  }

  /** References can lead to one subschema by exponentially many ways. It is explained once. */
  isFirstVisit(node: SchemaNode): boolean {
    this.visited ??= new Set();
    if (this.visited.has(node)) return false;
    this.visited.add(node);
    return true;
  }

  add(detail: string, pointer: string = this.pointer): void {
    const repeated = this.errors.some((error) => error.pointer === pointer && error.detail === detail);
    if (!repeated && this.errors.length < MAX_ERRORS) this.errors.push({ pointer, detail });
  }
}

/** Whether a check that has failed should go on looking for more errors. */
export function wantsMore(report: Report | undefined): report is Report {
  return report !== undefined && report.errors.length < MAX_ERRORS;
}

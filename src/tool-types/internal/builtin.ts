import type { Static, TObject } from '@sinclair/typebox';
import type { Preview } from '../../contract/calls.js';
import type { Risk } from '../../contract/policy.js';
import type { FieldError } from '../../contract/problem.js';
import type { InternalConfig } from '../../contract/tool-configs/internal.js';
import { type JsonObject, type JsonValue, parseStored, stringifyJson } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';
import type { Outcome, Step } from '../tool-type.js';

/** A step, with the call's arguments typed by the built-in's schema. The gate has checked them against it. */
export type BuiltinStep<Args = unknown> = Step<InternalConfig> & { args: Args };

interface Behaviour<Args> {
  name: string;
  category: string;
  /** Written for the model: what it does, and when to use it. */
  description: string;
  risk: Risk;
  /** Running a step again does no harm. */
  repeatable: boolean;
  /** Calling it twice is the same as calling it once. */
  idempotent?: boolean;
  /** Every call is held for a person. */
  alwaysAsks?: boolean;
  /** Without a session, the call fails at the gate with an error that says so. */
  needsSession?: boolean;
  /** Seconds for one step, where the usual default does not suit. */
  timeout?: number;
  /** It may throw a `CallFailure`. */
  run(step: BuiltinStep<Args>, platform: Platform): Promise<Outcome>;
  /** By default, reviewers see the arguments. */
  preview?(args: Args): Preview;
  /** Finds what is wrong with arguments that fit the schema. */
  checkArguments?(args: Args): FieldError[];
  /** Checks a person's answer, and returns the result to keep. It throws a `Problem`. */
  checkAnswer?(args: Args, result: JsonValue): JsonValue | Promise<JsonValue>;
}

export interface Builtin extends Behaviour<unknown> {
  inputSchema: JsonObject;
}

/** Give each number in `input` a maximum: beyond 2^53 it would arrive as an `ExactNumber`. */
export function defineBuiltin<Input extends TObject>({
  input,
  ...behaviour
}: Behaviour<Static<Input>> & { input: Input }): Builtin {
  return { ...behaviour, inputSchema: parseStored<JsonObject>(stringifyJson(input)) };
}

export interface BuiltinDefinition {
  name: string;
  description: string;
  type: 'internal';
  internal: InternalConfig;
}

/** The tool that importing a built-in makes. Its risk and category follow from its config. */
export function definitionOf({ name, description, category }: Builtin): BuiltinDefinition {
  return { name, description, type: 'internal', internal: { category, operation: name } };
}

import { type JsonObject, type JsonValue, keysOf } from '../json/index.js';
import { typesOf } from './applicable.js';
import type { Covered, Evaluation } from './evaluation.js';
import type { ObjectRules } from './node.js';
import { matches } from './pattern.js';
import { type Report, wantsMore } from './report.js';
import { counted, nameType, quote, quoteAll } from './wording.js';
import type { Work } from './work.js';

export function* checkObject(
  run: Evaluation,
  rules: ObjectRules,
  object: JsonObject,
  report: Report | undefined,
  covered: Covered | undefined,
): Work<boolean> {
  const keys = keysOf(object);
  run.effort.spend(keys.length + rules.required.length);
  let valid = checkPresence(run, rules, object, keys, report);
  for (const key of keys) {
    if (!valid && !wantsMore(report)) return false;
    const value = object[key] as JsonValue;
    const declared = rules.properties.get(key);
    let known = declared !== undefined;
    if (declared && !(yield* run.check(declared, value, report?.at(key)))) valid = false;
    for (const { pattern, node } of rules.patterns) {
      if (!(yield* matches(pattern, key, run.effort))) continue;
      known = true;
      if (!(yield* run.check(node, value, report?.at(key)))) valid = false;
    }
    if (!known && rules.additional?.forbidden) {
      report?.at(key).add(describeUnknown(run, rules, object, key));
      valid = false;
    } else if (!known && rules.additional && !(yield* run.check(rules.additional, value, report?.at(key)))) {
      valid = false;
    }
    if (known || rules.additional) covered?.add(key);
    if (rules.names) {
      const reasons = report?.fork();
      if (yield* run.check(rules.names, key, reasons)) continue;
      report?.at(key).add(`This name is not allowed. ${reasons?.errors[0]?.detail}`);
      valid = false;
    }
  }
  return valid;
}

function checkPresence(
  run: Evaluation,
  rules: ObjectRules,
  object: JsonObject,
  keys: readonly string[],
  report: Report | undefined,
): boolean {
  let valid = true;
  for (const name of rules.required) {
    if (Object.hasOwn(object, name)) continue;
    if (!wantsMore(report)) return false;
    report.at(name).add(describeMissing(run, rules, keys, name));
    valid = false;
  }
  for (const [trigger, names] of rules.dependentRequired) {
    run.effort.spend(1 + names.length);
    if (!Object.hasOwn(object, trigger)) continue;
    for (const name of names) {
      if (Object.hasOwn(object, name)) continue;
      if (!wantsMore(report)) return false;
      report.at(name).add(`Required when ${quote(trigger)} is given.`);
      valid = false;
    }
  }
  if (keys.length >= rules.minProperties && keys.length <= rules.maxProperties) return valid;
  const [words, limit] =
    keys.length < rules.minProperties ? ['at least', rules.minProperties] : ['at most', rules.maxProperties];
  report?.add(`Must have ${words} ${counted(limit, 'property', 'properties')}.`);
  return false;
}

function describeMissing(run: Evaluation, rules: ObjectRules, keys: readonly string[], name: string): string {
  const node = rules.properties.get(name);
  const types = node && typesOf(node, run.effort);
  const choices = node?.choices[0]?.values;
  let detail = 'Required, but missing.';
  if (choices?.length) detail += ` Expected ${choices.length > 1 ? 'one of ' : ''}${quoteAll(choices)}.`;
  else if (types?.length) detail += ` Expected ${types.map(nameType).join(' or ')}.`;
  // Where unknown properties are refused, the misspelt one gets an error of its own.
  if (rules.additional?.forbidden) return detail;
  const misspelt = keys.slice(0, 50).find((key) => !rules.properties.has(key) && run.suggest(key, [name]));
  return misspelt === undefined ? detail : `${detail} Was ${quote(misspelt)} meant to be ${quote(name)}?`;
}

function describeUnknown(run: Evaluation, rules: ObjectRules, object: JsonObject, key: string): string {
  run.effort.spend(rules.properties.size);
  const unused = [...rules.properties.keys()].filter((name) => !Object.hasOwn(object, name));
  const suggestion = run.suggest(key, unused);
  if (suggestion) return `Unknown property.${suggestion}`;
  const patterns = rules.patterns.map(({ pattern }) => pattern.source);
  if (patterns.length > 0) return `Unknown property. Other names must match ${quoteAll(patterns)}.`;
  return `Unknown property. Leave it out.${unused.length > 0 ? ` You may add ${quoteAll(unused)}.` : ''}`;
}

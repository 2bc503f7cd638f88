// The values that Monty hands back, as JSON that a model can read.
import { stringifyJson } from '../../../json/index.js';

interface Day {
  year: number;
  month: number;
  day: number;
}

interface Moment extends Day {
  hour: number;
  minute: number;
  second: number;
  microsecond: number;
  offsetSeconds?: number;
}

/** Monty's form for what JavaScript has no type for. These are the kinds that are data. */
type Tagged =
  | ({ __monty_type__: 'Date' } & Day)
  | ({ __monty_type__: 'DateTime' } & Moment)
  | { __monty_type__: 'TimeDelta'; days: number; seconds: number; microseconds: number };

export function toJson(value: unknown, depth: number): unknown {
  if (depth > 100) return '...';
  if (value instanceof Map) {
    const keyText = (key: unknown): string =>
      typeof key === 'string' ? key : stringifyJson(toJson(key, depth + 1));
    return Object.fromEntries([...value].map(([key, item]) => [keyText(key), toJson(item, depth + 1)]));
  }
  if (value instanceof Uint8Array) return { base64: Buffer.from(value).toString('base64') };
  if (Array.isArray(value) || value instanceof Set) return [...value].map((item) => toJson(item, depth + 1));
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (typeof value === 'object' && value !== null && '__monty_type__' in value)
    return untagged(value as Tagged);
  return value ?? null;
}

function untagged(value: Tagged): unknown {
  switch (value.__monty_type__) {
    case 'Date':
      return isoDay(value);
    case 'DateTime':
      return `${isoDay(value)}T${isoTime(value)}${isoOffset(value.offsetSeconds)}`;
    case 'TimeDelta':
      return { seconds: value.days * 86_400 + value.seconds + value.microseconds / 1e6 };
    default: {
      const { __monty_type__: type, ...fields } = value as { __monty_type__: string };
      return `<${[type, ...Object.values(fields).map(String)].join(' ')}>`;
    }
  }
}

function isoDay({ year, month, day }: Day): string {
  return `${digits(year, 4)}-${digits(month)}-${digits(day)}`;
}

function isoTime({ hour, minute, second, microsecond }: Moment): string {
  const fraction = microsecond === 0 ? '' : `.${digits(microsecond, 6)}`;
  return `${digits(hour)}:${digits(minute)}:${digits(second)}${fraction}`;
}

function isoOffset(seconds: number | undefined): string {
  if (seconds === undefined) return '';
  const minutes = Math.round(Math.abs(seconds) / 60);
  return `${seconds < 0 ? '-' : '+'}${digits(Math.floor(minutes / 60))}:${digits(minutes % 60)}`;
}

function digits(value: number, count = 2): string {
  return String(value).padStart(count, '0');
}

// Readers of option values, for commander.
import { InvalidArgumentError, Option } from 'commander';

const UNITS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** Repeated, or with commas. */
export function list(text: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  ];
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** In seconds. */
export function duration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([smhd]?)$/i.exec(text) ?? [];
  if (amount === undefined)
    throw new InvalidArgumentError('Write seconds, or a duration such as 30s, 15m, 12h or 7d.');
  return Number(amount) * (UNITS[unit.toLowerCase()] ?? 1);
}

/** An RFC 3339 time. A date alone means its start in UTC, and a duration means that long ago. */
export function time(text: string): string {
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return `${text}T00:00:00Z`;
  if (/^\d{4}-\d\d-\d\dT/i.test(text)) return text;
  if (/^\d{1,6}(\.\d+)?[smhd]$/i.test(text))
    return new Date(Date.now() - duration(text) * 1000).toISOString();
  throw new InvalidArgumentError(
    'Write a duration such as 2h or 7d, a date such as 2030-01-31, or an RFC 3339 time.',
  );
}

export function limitOption(byDefault?: number): Option {
  const count = (text: string): number => {
    if (/^[1-9]\d*$/.test(text)) return Number(text);
    throw new InvalidArgumentError('Write a whole number above 0.');
  };
  return new Option('--limit <count>', 'the most to list').argParser(count).default(byDefault);
}

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

export function duration(ms: number): string {
  const unit = UNITS.find(([, seconds]) => ms >= seconds * 1000);
  if (!unit) return `${Math.round(ms)} ms`;
  const amount = ms / unit[1] / 1000;
  return `${unit[0] === 's' && amount < 10 ? Number(amount.toFixed(1)) : Math.floor(amount)} ${unit[0]}`;
}

export function dollars(usd: number): string {
  const maximumFractionDigits = Number(usd) < 1 ? 4 : 2;
  return Number(usd).toLocaleString('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits });
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}

/** `pending_approval` as "Pending approval". */
export function inWords(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_.]/g, ' ');
}

export function commaList(text: string | undefined): string[] | undefined {
  const items = (text ?? '')
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
  return items.length > 0 ? items : undefined;
}

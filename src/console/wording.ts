import type { FieldError } from '../contract/problem.js';

export const TIME_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

function partsOf(ms: number): string[] {
  if (ms < 1000) return [`${Math.round(ms)} ms`];
  let tenths = Math.round(ms / 100);
  return TIME_UNITS.flatMap(([unit, seconds]) => {
    const amount = unit === 's' ? tenths / 10 : Math.floor(tenths / seconds / 10);
    tenths -= amount * seconds * 10;
    return amount > 0 ? `${amount} ${unit}` : [];
  });
}

/** The whole of it, such as "1 h 30 min". */
export function duration(ms: number): string {
  return partsOf(ms).join(' ');
}

/** For what is set: one that `duration` would round stays in seconds, so that no change is hidden. */
export function exactDuration(seconds: number): string {
  const isExact = seconds > 0 && Number(seconds.toFixed(1)) === seconds;
  return isExact ? duration(seconds * 1000) : `${seconds} s`;
}

/** For what is measured and not set: its two largest units, and no seconds from a minute up. */
export function roughly(ms: number): string {
  return partsOf(ms < 60_000 ? ms : ms - (ms % 60_000))
    .slice(0, 2)
    .join(' ');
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

export function listed(items: string[], word: 'and' | 'or' = 'and'): string {
  return new Intl.ListFormat('en-GB', { type: word === 'or' ? 'disjunction' : 'conjunction' }).format(items);
}

/** The pointer `/items/0/unit_price` as "Items › 1 › Unit price". */
export function placeInWords(pointer: string): string {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    .map((step) => (/^\d+$/.test(step) ? Number(step) + 1 : inWords(step)))
    .join(' › ');
}

export function faultInWords({ pointer, detail }: FieldError): string {
  return (pointer ? `${placeInWords(pointer)}: ` : '') + withoutRoutes(detail);
}

/** A warning may begin with the pointer of what it is about. */
export function placedWarning(warning: string): FieldError {
  const [, pointer = '', detail = warning] = /^(\/.*?): (.*)$/s.exec(warning) ?? [];
  return { pointer, detail };
}

export function warningInWords(warning: string): string {
  return faultInWords(placedWarning(warning));
}

/** Advice that names a request's fields, and the same advice by the labels of the form. */
const ADVICE: [RegExp, string][] = [
  [/Give "auth": \{"secret": NAME\} to send one\./g, 'Choose a secret under Credentials.'],
  [/Give "auth" a "type"\./g, 'Choose what to sign in with.'],
  [/Send the others with "headers"\./g, 'Add the others under More settings › Headers.'],
  [/Import with default_risk to choose\./g, 'You can choose another above.'],
  [/import without skip_deleted\./g, 'tick "Bring back tools that were deleted" under More settings.'],
  [/(?<=with this (bot|app))_token/g, ' token'],
  [/Give "token_url", or an "issuer"/g, 'Give a token URL, or an issuer'],
  [/GET \/v1\/builtins lists them\./g, 'Tools › Import lists them.'],
  [/ and auth of type oauth/g, ", with the server's own sign-in"],
  [/(?<=\/v1\/connections) \{"provider":"[^"]*"\}/g, ''],
  [/Give it as `context` in POST \/v1\/tokens/g, 'Give it when the token is made'],
  [/set approval\.allow_self/g, 'let people approve their own calls'],
  [/set role_mapping or default_role/g, 'map it to a role, or set a default role,'],
];

/** Where the console does what a route does. */
const PLACES = new Map([
  ['tools', 'Tools'],
  ['builtins', 'Tools › Import'],
  ['mcp-servers', 'Tools › MCP servers'],
  ['apps', 'Tools › Apps'],
  ['agents', 'Tools › Agents'],
  ['policy', 'Policy'],
  ['calls', 'Calls'],
  ['sessions', ''],
  ['secrets', 'Settings › Secrets'],
  ['providers', 'Settings › Providers'],
  ['connections', 'Settings › Accounts'],
  ['identity', 'Settings › Company sign-in'],
  ['settings', 'Settings › Data'],
]);
const ROUTE = /(,? with | in | \()?\b(?:GET|PUT|POST|PATCH|DELETE) \/v1\/([a-z-]+)(?:\/[\w./-]*\w)?(\))?/g;

/** The API words its advice for programs. A person is sent to the page instead. */
export function withoutRoutes(message: string): string {
  const advised = ADVICE.reduce(
    (text, [forPrograms, forPeople]) => text.replace(forPrograms, forPeople),
    message,
  );
  return advised.replace(ROUTE, (route, lead: string | undefined, resource: string) => {
    const place = PLACES.get(resource);
    // A tool's own API has routes too, and what it answered is left as it is.
    if (place === undefined) return route;
    if (lead === undefined) return place || route;
    return place ? ` under ${place}` : '';
  });
}

/** The start of a long text, with a sign that it goes on. */
export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).trimEnd()}…` : text;
}

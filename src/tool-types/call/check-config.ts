import type { FieldError } from '../../contract/problem.js';
import type { CallConfig, CallParameter } from '../../contract/tool-configs/call.js';
import { pointerTo } from '../../json/index.js';
import { checkTarget, headerNameFault } from '../http/check-target.js';
import { PLACEHOLDER, splitUrl } from '../http/templates.js';

type Style = NonNullable<CallParameter['style']>;

const DELIMITED: Style[] = ['spaceDelimited', 'pipeDelimited', 'tabDelimited'];
const FORM_STYLES: Style[] = ['form', 'deepObject', ...DELIMITED];

/** The first of each is the one that OpenAPI assumes. */
export const STYLES_BY_PLACE: Record<CallParameter['in'], Style[]> = {
  path: ['simple', 'label', 'matrix', ...DELIMITED],
  header: ['simple', ...DELIMITED],
  cookie: ['form'],
  query: FORM_STYLES,
  body: FORM_STYLES,
};

/** What is wrong with a config that fits its wire shape. */
export function checkCallConfig(config: CallConfig, pointer: string): FieldError[] {
  const errors = checkTarget(config, pointer);
  if (config.body === 'raw' && config.body_argument === undefined) {
    errors.push({ pointer: `${pointer}/body_argument`, detail: 'Name the argument that is the raw body.' });
  }
  if (config.body === 'none' && config.body_argument !== undefined) {
    errors.push({ pointer: `${pointer}/body_argument`, detail: 'With "body": "none" there is no body.' });
  }
  if (config.content_type !== undefined && !isMediaType(config.content_type)) {
    errors.push({ pointer: `${pointer}/content_type`, detail: 'Write a media type, such as text/csv.' });
  }
  const inPath = new Set([...splitUrl(config.url).path.matchAll(PLACEHOLDER)].map((match) => match[3]));
  for (const [argument, parameter] of Object.entries(config.parameters ?? {})) {
    const detail =
      parameter.in === 'path' && !inPath.has(argument)
        ? `The URL's path has no {{args.${argument}}}.`
        : parameterFault(config, parameter.name ?? argument, parameter);
    if (detail) errors.push({ pointer: pointerTo(`${pointer}/parameters`, argument), detail });
  }
  return errors;
}

function parameterFault(config: CallConfig, name: string, parameter: CallParameter): string | undefined {
  const styles = STYLES_BY_PLACE[parameter.in];
  if (parameter.style && !styles.includes(parameter.style)) {
    return `In the ${parameter.in}, the style is one of ${styles.join(', ')}.`;
  }
  if (parameter.content_type !== undefined && !isMediaType(parameter.content_type)) {
    return 'Its content_type is not a media type, such as application/json.';
  }
  if (parameter.in === 'body' && (config.body === 'none' || config.body_argument !== undefined)) {
    return 'The body has no fields: it is "none", or "body_argument" is the whole of it.';
  }
  if (parameter.in !== 'header') return undefined;
  const configured = Object.keys(config.headers ?? {}).some(
    (key) => key.toLowerCase() === name.toLowerCase(),
  );
  return configured ? `"headers" sets ${name} already.` : headerNameFault(name);
}

function isMediaType(text: string): boolean {
  return /^[\w.+-]+\/[\w.+-]+(?: *;[\x20-\x7e]*)?$/.test(text);
}

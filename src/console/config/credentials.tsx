// Fields that hold a secret, or name one.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Secret } from '../../contract/secrets.js';
import { getOwn, isJsonObject, type JsonObject } from '../../json/index.js';
import { booth } from '../api.js';
import {
  type ControlProps,
  type Field,
  type FieldOptions,
  type Fields,
  FieldView,
  kindOfField,
  type Option,
} from '../forms/field.js';
import { group } from '../forms/nested.js';
import { ChoiceControl, choice, line, named, password, text, useNames } from '../forms/simple.js';
import { Opener } from '../ui/dialog.js';
import { SavedWith } from '../ui/states.js';
import { namesIn, OFFERED, words } from './fields.js';
import { SecretDialog } from './secret-dialog.js';

/** What a stored value reads back as. Sending it keeps that value. */
const KEPT = '***';
const REFERENCE = /^\$\{\{\s*secrets\./;

const names = (): Promise<string[]> => namesIn(booth.secrets.list(OFFERED));

/** One of the stored secrets. A new one can be stored without leaving the form. */
export const secretName = kindOfField(
  (props): VNode => {
    const [warnings, setWarnings] = useState<string[]>();
    function onSaved(saved: Secret): void {
      setWarnings(saved.warnings);
      props.onChange(saved.name);
    }
    const create = (
      <Opener label="New secret">{(onClose) => <SecretDialog onSaved={onSaved} onClose={onClose} />}</Opener>
    );
    return (
      <>
        <ChoiceControl {...props} actions={create} />
        <SavedWith warnings={warnings} />
      </>
    );
  },
  { names },
);

function CredentialControl(props: ControlProps): VNode {
  const { field, value, onChange } = props;
  const [wasStored] = useState(value === KEPT);
  const [isTyped, setTyped] = useState(
    typeof value === 'string' ? value !== KEPT && !REFERENCE.test(value) : !!field.required,
  );
  const options: Option[] = [
    ...(wasStored ? [[KEPT, 'Keep the stored one'] as const] : []),
    [true, 'Type it here'],
    ...(useNames(field) ?? []).map((name): Option => [`\${{secrets.${name}}}`, `The secret ${name}`]),
  ];
  return (
    <>
      <ChoiceControl
        {...props}
        pointer={isTyped ? '/' : props.pointer}
        field={{ ...field, options, names: undefined }}
        value={isTyped || value}
        onChange={(chosen) => {
          setTyped(chosen === true);
          onChange(chosen === true ? undefined : chosen);
        }}
      />
      {isTyped && <FieldView {...props} field={password(`${field.label}: its value`, { required: true })} />}
    </>
  );
}

/** A value that is never read back: typed here, or taken from a stored secret. */
export const credential = kindOfField(CredentialControl, { names });

/** A draft that can be shown on a screen. */
export function withoutCredentials(fields: Fields, draft: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(draft).map(([name, value]) => {
      const field = getOwn(fields, name);
      if (field?.fields && isJsonObject(value)) return [name, withoutCredentials(field.fields, value)];
      const isTyped =
        field?.Control === CredentialControl && value !== KEPT && !REFERENCE.test(String(value));
      return [name, isTyped ? '(a new value)' : value];
    }),
  );
}

const providerName = (label: string, options?: FieldOptions): Field =>
  named(label, { names: () => namesIn(booth.providers.list(OFFERED)), ...options });

const ofType =
  (...types: unknown[]) =>
  ({ type }: JsonObject): boolean =>
    types.includes(type);

/** With `isDescribed`, an API's own description may say how a secret is sent, so the kind can be left open. With `isServer`, it is an MCP server's. */
export function auth({ isDescribed = false, isServer = false } = {}): Field {
  const forOAuth = { when: ofType('oauth'), rare: true };
  const takesSecret = ofType('bearer', 'api_key', 'basic', ...(isDescribed ? [undefined] : []));
  const forApiKey = { when: ofType('api_key'), rare: true };
  return group('Credentials', {
    type: choice(
      'Sign in with',
      [
        ...(isServer ? [['oauth', "The server's own sign-in (OAuth)"] as const] : []),
        ['bearer', 'A bearer token'],
        ['api_key', 'An API key'],
        ['basic', 'A user name and password'],
        ['credential', "The customer's own account (OAuth)"],
        ['integration', 'One shared account (OAuth)'],
      ],
      { placeholder: isDescribed ? 'What the document says' : 'Nothing' },
    ),
    username: text('User name', { when: ofType('basic') }),
    secret: secretName('Secret', {
      when: (draft) => takesSecret(draft) || (draft.type === 'oauth' && draft.client_id !== undefined),
      required: !isDescribed && !isServer,
      hint: 'No model sees it.',
    }),
    header: line('In the header', { when: ofType('api_key'), placeholder: 'X-API-Key' }),
    query: line('Or in the query parameter', forApiKey),
    cookie: line('Or in the cookie', forApiKey),
    provider: providerName('Provider', { when: ofType('credential', 'integration') }),
    integration_id: line('Account', {
      when: ofType('integration'),
      hint: 'The id of one connected account, if there are several.',
      rare: true,
    }),
    ...(isServer && {
      client_id: line('Client id', { ...forOAuth, placeholder: 'Toolbooth registers itself' }),
      scopes: words('Scopes', { ...forOAuth, placeholder: 'Those that the server names' }),
      registration: registration(forOAuth),
      confirm_url: confirmUrl(forOAuth),
    }),
  });
}

export const registration = (options: FieldOptions): Field =>
  choice(
    'Toolbooth registers',
    [
      ['document', 'By a document that the issuer reads here'],
      ['dynamic', 'By a request to the issuer'],
    ],
    { placeholder: 'As the issuer prefers', ...options },
  );

export const confirmUrl = (options: FieldOptions): Field =>
  line('Page that confirms the customer', {
    hint: 'A page of your application. With it, a link that is passed on connects nobody.',
    ...options,
  });

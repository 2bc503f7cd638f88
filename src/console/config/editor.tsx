// One draft of anything that an admin configures, as a form or as YAML.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { FieldError } from '../../contract/problem.js';
import { getOwn, type JsonObject } from '../../json/index.js';
import { statusOf } from '../api.js';
import { isSame } from '../changes.js';
import { useDraftGuard } from '../drafts.js';
import type { Fields } from '../forms/field.js';
import { Members } from '../forms/nested.js';
import { useAction, useLoad } from '../loading.js';
import { navigate } from '../router.js';
import { Changes } from '../ui/diff.js';
import { Button } from '../ui/fields.js';
import { Form, isSound } from '../ui/form.js';
import { Section } from '../ui/layout.js';
import { Await, Notice } from '../ui/states.js';
import { Text } from '../ui/text.js';
import { listed } from '../wording.js';
import { withoutCredentials } from './credentials.js';
import { merged } from './merge.js';

/** What can be changed of something, and the version that it was read at. Something new has none. */
export interface Stored {
  value: JsonObject;
  version?: number;
}

/** What the API adds to a definition. */
const READ_ONLY = [
  'name',
  'namespace',
  'ref',
  'version',
  'updated_at',
  'created_at',
  'created_by',
  'redirect_uri',
  'disabled_reason',
  'warnings',
];

export function editable(resource: { version: number }): Stored {
  const kept = Object.entries(resource).filter(
    ([name, value]) => value !== null && !READ_ONLY.includes(name),
  );
  return { value: Object.fromEntries(kept), version: resource.version };
}

/** What to show of a trial: under the form, and at its fields. */
export interface Tried {
  findings: ComponentChildren;
  warnings?: FieldError[];
}

/** Where to go on to after a save, and what to warn of there. */
export interface Saved {
  to: string;
  warnings?: string[];
}

interface EditorProps {
  /** They may depend on the draft. */
  fields: Fields | ((draft: JsonObject) => Fields);
  start: Stored;
  /** It gives the address to go on to, or nothing to stay. */
  save(draft: JsonObject, version?: number): Promise<Saved | string | undefined>;
  submit?: string;
  /** Where Cancel leads. */
  back: string;
  /** Reads what is stored now, after someone else has saved first. */
  readLatest?(): Promise<{ version: number }>;
  /** Saving is offered only once this very draft has been tried. */
  trial?: { label: string; within?: string; run(draft: JsonObject): Promise<Tried> };
}

export function Editor(props: EditorProps): VNode {
  const { start, save, submit = 'Save', back, readLatest, trial } = props;
  const [base, setBase] = useState(start);
  const [draft, setDraft] = useState(start.value);
  const [isYaml, setYaml] = useState(false);
  const [theirs, setTheirs] = useState<Stored>();
  const [tried, setTried] = useState<Tried & { draft: JsonObject }>();
  const { run, busy, error } = useAction();
  const fields = typeof props.fields === 'function' ? props.fields(draft) : props.fields;
  const isTried = tried?.draft === draft;
  const isChanged = !isSame(draft, base.value);
  useDraftGuard(isChanged);

  async function send(button?: string): Promise<void> {
    if (trial && button === 'try') {
      setTried(undefined);
      return setTried({ draft, ...(await trial.run(draft)) });
    }
    try {
      const next = await save(draft, base.version);
      if (typeof next === 'string') navigate(next, { returns: true });
      else if (next) navigate(next.to, { warned: next.warnings });
    } catch (refusal) {
      if (statusOf(refusal) !== 412 || !readLatest) throw refusal;
      setTheirs(editable(await readLatest()));
    }
  }
  function goOn(latest: Stored, value: JsonObject): void {
    setBase(latest);
    setDraft(value);
    setTheirs(undefined);
  }
  const view = (label: string, showsYaml: boolean): VNode => (
    <Button
      aria-pressed={isYaml === showsYaml}
      // YAML that cannot be read has no form to turn into.
      onClick={({ target }) =>
        (showsYaml || isSound((target as Element).closest('form'))) && setYaml(showsYaml)
      }
    >
      {label}
    </Button>
  );

  const buttons = (
    <div class="save-bar stack">
      {theirs ? (
        <Notice tone="warn">
          <strong>Someone else saved first. They changed:</strong>
          <Changes fields={fields} from={base.value} to={theirs.value} />
          <div class="row">
            <Button onClick={() => goOn(theirs, merged(base.value, draft, theirs.value) as JsonObject)}>
              Add my changes to theirs
            </Button>
            <Button onClick={() => goOn(theirs, theirs.value)}>Drop my changes</Button>
          </div>
        </Notice>
      ) : (
        <div class="row">
          {trial && (
            <Button submit value="try" tone={isTried ? undefined : 'primary'} disabled={busy}>
              {trial.label}
            </Button>
          )}
          <Button
            submit
            tone={!trial || isTried ? 'primary' : undefined}
            disabled={busy || (trial && !isTried)}
          >
            {submit}
          </Button>
          <a class="button quiet" href={back} data-returns>
            Cancel
          </a>
        </div>
      )}
    </div>
  );
  const others = Object.keys(draft).filter((name) => !getOwn(fields, name) && !isSame(draft[name], []));

  return (
    <div class="editor">
      <Form
        onSubmit={(button) => run(() => send(button))}
        error={error}
        warnings={isTried ? tried.warnings : undefined}
        within={trial?.within}
        buttons={buttons}
      >
        <div class="row">
          {view('Form', false)}
          {view('YAML', true)}
        </div>
        {isYaml ? (
          <LazyYaml key={base.version} start={draft} onChange={setDraft} />
        ) : (
          <Members key={base.version} fields={fields} value={draft} onChange={setDraft} />
        )}
        {!isYaml && others.length > 0 && (
          <p class="muted">
            <Text>{`Also set, and shown in the YAML view: ${listed(others)}.`}</Text>
          </p>
        )}
        {isChanged && base.version !== undefined && (
          <Section title="Your changes">
            <Changes fields={fields} from={base.value} to={withoutCredentials(fields, draft)} />
          </Section>
        )}
        {isTried && <Findings>{tried.findings}</Findings>}
      </Form>
    </div>
  );
}

function Findings({ children }: { children: ComponentChildren }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.focus(), []);
  return (
    <div ref={box} class="stack findings" tabIndex={-1}>
      {children}
    </div>
  );
}

function LazyYaml(props: { start: JsonObject; onChange(value: JsonObject): void }): VNode {
  const loaded = useLoad(() => import('./yaml-editor.js'));
  return <Await loaded={loaded}>{({ YamlEditor }) => <YamlEditor {...props} />}</Await>;
}

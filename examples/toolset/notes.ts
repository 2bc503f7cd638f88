// A toolset of notes, kept in a file on the runner's machine. To serve it:
//
//   mkdir -p .toolbooth/tools && cp examples/toolset/notes.ts .toolbooth/tools/
//   toolbooth runner --workspace . --tools none --discover
import { open, readFile } from 'node:fs/promises';
import { defineToolset, optional, string, ToolError, tool } from 'toolbooth/sdk';

const FILE = process.env.NOTES_FILE ?? 'notes.jsonl';

interface Note {
  notebook: string;
  text: string;
}

async function readNotes(): Promise<Note[]> {
  const lines = (await readFile(FILE, 'utf8')).split('\n').filter((line) => line !== '');
  return lines.map((line) => JSON.parse(line));
}

export default defineToolset({
  name: 'notes',
  description: 'Notes in named notebooks.',
  setup: () => open(FILE, 'a'),
  cleanup: (file) => file.close(),

  tools: (file) => [
    tool('open_notebook')
      .describe('Chooses the notebook that this session writes to.')
      .param('notebook', string())
      .risk('safe')
      .idempotent()
      .handler(async ({ notebook }, { state }) => {
        await state.set('notebook', notebook);
        return `Opened ${notebook}.`;
      }),

    tool('add_note')
      .describe('Adds a note to the open notebook.')
      .param('text', string())
      .handler(async ({ text }, { state }) => {
        const notebook = await state.get<string>('notebook');
        if (notebook === undefined) {
          throw new ToolError('validation', 'No notebook is open.', { hint: 'Call open_notebook first.' });
        }
        await file.appendFile(`${JSON.stringify({ notebook, text })}\n`);
        return { notebook, text };
      }),

    tool('summarise_notes')
      .describe('Sums up a notebook.')
      .param('notebook', optional(string('By default, the open one.')))
      .risk('safe')
      .handler(async (args, { state, progress, sample }) => {
        const notebook = args.notebook ?? (await state.get<string>('notebook'));
        const notes = (await readNotes()).filter((note) => note.notebook === notebook);
        progress({ notes: notes.length });
        return sample({
          agent: 'acme/writer@latest',
          system: 'Sum up these notes in two sentences.',
          messages: [{ role: 'user', content: notes.map(({ text }) => text).join('\n') }],
        });
      }),

    // For your application, over REST. No model is offered it.
    tool('export_notes').describe('Gives every note.').risk('safe').hidden().handler(readNotes),
  ],
});

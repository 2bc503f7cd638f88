import type { BigIntStats } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { ToolError } from '../../sdk/tool-error.js';
import { Document, hashOf, LARGEST_TEXT_FILE } from '../workspace/document.js';
import { codeOf, explainFileError } from '../workspace/file-errors.js';
import { contains, type Location, notAFile, type Workspace } from '../workspace/workspace.js';

/** One file of an edit: how it was found, and what it is to become. Nothing here touches the disk's content. */
export class DraftFile {
  /** Undefined while the file is untouched; null once it is to be deleted. */
  next: Document | Buffer | null | undefined;
  mode: number | undefined;
  private original: Promise<Buffer> | undefined;

  constructor(
    private readonly workspace: Workspace,
    readonly location: Location,
    readonly found: BigIntStats | null,
  ) {
    this.mode = found ? Number(found.mode) & 0o7777 : undefined;
  }

  get exists(): boolean {
    return this.next === undefined ? this.found !== null : this.next !== null;
  }

  async bytes(): Promise<Buffer> {
    this.mustExist();
    return this.next instanceof Document ? this.next.toBytes() : (this.next ?? this.originalBytes());
  }

  async document(): Promise<Document> {
    return this.next instanceof Document
      ? this.next
      : Document.require(await this.bytes(), this.location.path);
  }

  /** The file as it was found. Null if it is new, binary, a symlink or too large to read. */
  async originalDocument(): Promise<Document | null> {
    if (!this.found?.isFile() || this.found.size > LARGEST_TEXT_FILE) return null;
    return Document.decode(await this.originalBytes());
  }

  /** Gives the file this content, in the encoding and line ends that it has. */
  async write(content: string): Promise<void> {
    this.next = (await this.originalDocument())?.withContent(content) ?? Document.of(content);
  }

  remove(): void {
    this.mustExist();
    this.next = null;
  }

  mustBeNew(hint: string): void {
    if (this.exists) throw new ToolError('validation', `${this.location.path} already exists.`, { hint });
  }

  async mustHaveHash(expected: string): Promise<void> {
    if (this.found && hashOf(await this.originalBytes()) === expected.toLowerCase()) return;
    throw changedMeanwhile(this.location.path);
  }

  private mustExist(): void {
    if (!this.exists) throw new ToolError('not_found', `${this.location.path} does not exist.`);
  }

  private originalBytes(): Promise<Buffer> {
    this.original ??= this.workspace.read(this.location, LARGEST_TEXT_FILE);
    return this.original;
  }
}

/** The files that one edit touches. Two paths to one file give the same `DraftFile`. */
export class Draft {
  private readonly opened = new Map<string, DraftFile>();

  constructor(private readonly workspace: Workspace) {}

  get files(): DraftFile[] {
    return [...this.opened.values()];
  }

  async open(path: string, options: { keepLink?: boolean } = {}): Promise<DraftFile> {
    const location = await this.workspace.locateWritable(path, options);
    const known = this.opened.get(location.absolute);
    if (known) return known;
    const found = await statOrNull(location.absolute).catch((error: unknown) => {
      throw explainFileError(error, path);
    });
    if (found && !found.isFile() && !found.isSymbolicLink()) throw notAFile(path, found);
    for (const other of this.opened.keys()) {
      if (contains(other, location.absolute) || contains(location.absolute, other)) {
        throw new ToolError(
          'validation',
          `${path} and ${this.workspace.describe(other)} cannot both be files.`,
        );
      }
    }
    const file = new DraftFile(this.workspace, location, found);
    this.opened.set(location.absolute, file);
    return file;
  }
}

export function statOrNull(path: string): Promise<BigIntStats | null> {
  return lstat(path, { bigint: true }).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return null;
    throw error;
  });
}

export function changedMeanwhile(path: string): ToolError {
  return new ToolError('validation', `${path} has changed since it was read, so nothing was edited.`, {
    hint: 'Read the file again, and make the edit against what it holds now.',
  });
}

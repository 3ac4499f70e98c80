import type { Dirent, Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import picomatch from 'picomatch';
import { type Failure, messageOf } from '../../core/errors.js';
import { extensionOf, IGNORED, kindOf } from '../readers/formats.js';

/** `id` is the path below the folder that was named, with forward slashes, or the base name of a named file. */
export type Found = { path: string; id: string } & (
  | { kind: 'document' | 'records'; size: number; modifiedMs: number }
  | { kind: 'skipped'; type: string }
  | { kind: 'error'; error: Failure }
);

interface WalkOptions {
  /** Globs on ids. One without a slash also matches a name at any depth. */
  exclude?: string[];
  /** docqac's own data folder, which is never entered. */
  dataFolder?: string;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'There is no such file or folder. Check the path.',
  EACCES: 'Permission to read it was denied. Grant it, or leave it out with --exclude.',
};

function failed(path: string, id: string, error: unknown): Found {
  const message = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? `It cannot be read (${messageOf(error)}).`;
  return { kind: 'error', path, id, error: { code: 'unreadable_file', message } };
}

const skipped = (path: string, id: string): Found => ({
  kind: 'skipped',
  path,
  id,
  type: extensionOf(id) || 'no extension',
});

function file(path: string, id: string, { size, mtimeMs }: Stats): Found {
  return { kind: kindOf(id) ?? 'document', path, id, size, modifiedMs: mtimeMs };
}

const contains = (folder: string, path: string): boolean => join(path, sep).startsWith(join(folder, sep));

function excluder(globs: string[]): (id: string) => boolean {
  const patterns = globs.filter(Boolean).map((glob) => glob.replace(/^\.?\/|\/$/g, ''));
  const anywhere = patterns.map((glob) => (glob.includes('/') ? glob : `**/${glob}`));
  return picomatch(anywhere, { dot: true, nocase: true });
}

class FolderWalk {
  constructor(
    readonly isExcluded: (id: string) => boolean,
    readonly dataFolder: string | undefined,
  ) {}

  /** `trees` are the real paths of the named folder and of the links followed on the way here. */
  async *folder(path: string, id: string, trees: string[]): AsyncGenerator<Found> {
    if ((await realpath(path)) === this.dataFolder) return;
    const entries = await readdir(path, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const [entryPath, entryId] = [join(path, entry.name), id ? `${id}/${entry.name}` : entry.name];
      if (IGNORED.test(entry.name) || this.isExcluded(entryId)) continue;
      try {
        yield* this.#entry(entry, entryPath, entryId, trees);
      } catch (error) {
        yield failed(entryPath, entryId, error);
      }
    }
  }

  async *#entry(entry: Dirent, path: string, id: string, trees: string[]): AsyncGenerator<Found> {
    if (entry.isDirectory()) return yield* this.folder(path, id, trees);
    if (!entry.isSymbolicLink() && !kindOf(id)) return yield skipped(path, id);
    const stats = await stat(path).catch((error) => {
      if (error.code !== 'ELOOP') throw error;
    });
    if (!stats?.isDirectory()) return yield stats?.isFile() && kindOf(id) ? file(path, id, stats) : skipped(path, id);
    // A link into a tree that is being walked would repeat files, and one to a folder above it would loop.
    const target = await realpath(path);
    if (trees.some((tree) => contains(tree, target) || contains(target, tree))) return;
    yield* this.folder(path, id, [...trees, target]);
  }
}

/** Finds the files at a path, in the order of their names. A file that is named itself is never skipped. */
export async function* walk(path: string, { exclude = [], dataFolder }: WalkOptions = {}): AsyncGenerator<Found> {
  try {
    const stats = await stat(path);
    if (!stats.isDirectory()) return yield file(path, basename(path), stats);
    const realDataFolder = dataFolder && (await realpath(dataFolder).catch(() => undefined));
    yield* new FolderWalk(excluder(exclude), realDataFolder).folder(path, '', [await realpath(path)]);
  } catch (error) {
    yield failed(path, basename(path), error);
  }
}

import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, it, vi } from 'vitest';
import { walk } from '../../src/ingest/files/walk.js';
import { scratchFolder } from '../support/scratch.js';

vi.mock('node:fs/promises', async (original) => {
  const actual = await original();
  return { ...actual, readdir: vi.fn(actual.readdir) };
});

function folderWith(...paths) {
  const root = scratchFolder();
  for (const path of paths) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), 'text');
  }
  return root;
}

const found = (path, options?) =>
  Readable.from(walk(path, options))
    .map(({ kind, id, type }) => [kind, id, type].join(' ').trim())
    .toArray();

it('finds files in the order of their names, and says which types it skips', async () => {
  const root = folderWith('b/z.PDF', 'b/a.csv', 'a.md', 'c.SVG', 'Makefile', '.git/x.md', '~$a.docx', 'data/x.md');
  expect(await found(root, { dataFolder: join(root, 'data') })).toEqual([
    'skipped Makefile no extension',
    'document a.md',
    'records b/a.csv',
    'document b/z.PDF',
    'skipped c.SVG svg',
  ]);
});

it('gives a named file its base name, whatever its type', async () => {
  expect(await found(join(folderWith('a/README'), 'a/README'))).toEqual(['document README']);
});

it('leaves out what a glob excludes', async () => {
  const root = folderWith('a.md', 'x/a.txt', 'x/old/b.md', 'drafts/c.md', 'x/drafts/d.md');
  expect(await found(root, { exclude: ['*.txt', 'old/', 'drafts/**'] })).toEqual([
    'document a.md',
    'document x/drafts/d.md',
  ]);
});

it('follows links out of the folder, but into no loop', async () => {
  const top = folderWith('root/a/x.md', 'elsewhere/y.md', 'sibling.md');
  const links = {
    'root/a/up': '..',
    'root/above': '..',
    'root/again': 'a',
    'root/out': '../elsewhere',
    'elsewhere/back': '../root',
    'root/self': 'self',
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(top, path));
  expect(await found(join(top, 'root'))).toEqual(['document a/x.md', 'document out/y.md', 'skipped self no extension']);
});

it('reports what it cannot read, and goes on', async () => {
  const root = folderWith('a/x.md', 'c.md');
  symlinkSync('unmounted', join(root, 'b'));
  // Root may read any folder, so the refusal is staged.
  const list = readdir.getMockImplementation();
  readdir.mockImplementationOnce(list).mockRejectedValueOnce(Object.assign(new Error(), { code: 'EACCES' }));
  expect(await found(root)).toEqual(['error a', 'error b', 'document c.md']);
  expect(await found(join(root, 'missing'))).toEqual(['error missing']);
});

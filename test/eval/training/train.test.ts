import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { Engine } from '../../../src/api/engine.js';
import { SILENT } from '../../../src/core/progress.js';
import { createRanking } from '../../../src/decoder/guided/ranking.js';
import { resolveSettings } from '../../../src/infra/settings/settings.js';
import { collectionOfAdapter, readAdapter } from '../../../src/model/adapter.js';
import { loadTokeniser } from '../../../src/model/tokeniser.js';
import { writeSource } from '../../../src/store/sync-source.js';
import { writeSafetensors } from '../../model/safetensors-writer.js';
import { runCommand, startCommand } from '../../support/command.js';
import { collectionWith, openLibrary } from '../../support/library.js';
import { describeUnlessMissing } from '../../support/needs.js';
import { scratchFolder } from '../../support/scratch.js';

const MODEL = 'google-t5/t5-small';
const THINGS = 'pump valve boiler hoist lathe kiln press crane mixer drill'.split(' ');
const PARTS = 'seal cover motor cable frame guard panel wheel hose belt switch'.split(' ');

/** Readers put the words in an order that the text never has. */
const DOCUMENTS = THINGS.map((id) => ({
  id,
  title: id,
  text: PARTS.map((part) => `Check the ${part} of the ${id}. The ${part} may wear.`).join(' '),
}));
const QUERIES = THINGS.flatMap((document) => PARTS.map((part) => ({ document, query: `${part} wear`, count: 3 })));

function folderWith(queries) {
  const folder = scratchFolder();
  for (const [name, rows] of Object.entries({ documents: DOCUMENTS, queries })) {
    writeFileSync(join(folder, `${name}.jsonl`), rows.map((row) => JSON.stringify(row)).join('\n'));
  }
  return folder;
}

async function dataWith(queries) {
  const data = scratchFolder();
  const docqac = await openLibrary({ data });
  await (await collectionWith(docqac, DOCUMENTS, 'default')).importQueries(queries);
  await docqac.close();
  return data;
}

/** Stands in for Python: keeps the steps that it was given, then runs `body`, which sees the flags. */
function standIn(body) {
  const path = join(scratchFolder(), 'python.cjs');
  const script = `#!${process.execPath}
    const fs = require('node:fs');
    const flags = Object.fromEntries(process.argv.slice(3).map((flag) => flag.slice(2).split('=')));
    if (flags.steps) { fs.copyFileSync(flags.steps, __filename + '.steps'); ${body} }`;
  writeFileSync(path, script, { mode: 0o755 });
  return path;
}

const KEEPS_THE_START = 'fs.copyFileSync(flags.start, flags.out)';

/** An adapter that changes no weight, with a ranking that turns the tries' order round. */
function writeBadAdapter(path, base = MODEL) {
  const ranking = JSON.stringify(createRanking((name) => (name === 'byTries' ? -100 : 0)));
  writeSafetensors(path, {}, { format: '1', base, ranking });
  return path;
}

const train = (...args) => runCommand(['train', '--sample', '6', ...args]);

describe('docqac train refuses', () => {
  it('a log too small to learn from, and counts no search below the privacy threshold', async () => {
    const ofOneUser = QUERIES.slice(40).map(({ query, document }) => ({ query, document, user: 'ann' }));
    const data = await dataWith([
      ...QUERIES.slice(0, 40),
      ...ofOneUser,
      { query: 'rent', document: 'gone' },
      { query: 'rent' },
    ]);
    const { status, stderr } = await train('--data', data);
    expect(status).toBe(2);
    expect(stderr).toMatch(
      /has 40 queries .* needs 100\. Not counted: 1 for documents that the collection lacks, 1 that name no document/,
    );
  });

  it('a folder whose log names unknown documents', async () => {
    const { stderr } = await train(
      folderWith([...QUERIES, ...['a', 'b'].map((query) => ({ query, document: 'gone' }))]),
    );
    expect(stderr).toContain('2 of the 112 queries in queries.jsonl name unknown documents');
  });

  it('a protected collection', async () => {
    const data = await dataWith(QUERIES);
    const engine = await Engine.open(resolveSettings({ data }), SILENT);
    await writeSource(engine.store.collection('default'), { isPublic: false });
    await engine.close();
    expect((await train('--data', data)).stderr).toMatch(/"default" is protected.*can memorise/);
  });

  it('an adapter for another base model', async () => {
    const adapter = writeBadAdapter(join(scratchFolder(), 'other'), 'facebook/bart-base');
    expect((await train(folderWith(QUERIES), '--adapter', adapter)).stderr).toContain(
      `for facebook/bart-base, not for ${MODEL}`,
    );
  });

  it('a Python that cannot train', async () => {
    const { stderr } = await train(folderWith(QUERIES), '--python', join(scratchFolder(), 'none'));
    expect(stderr).toMatch(/cannot run the training script[\s\S]*requirements\.txt/);
  });
});

describe('docqac train', () => {
  it('keeps a better model and serves it, learning no private search, then keeps no model that is only as good', async () => {
    const data = await dataWith([
      ...QUERIES,
      ...THINGS.map((document) => ({ document, query: 'my secret', user: 'ann' })),
    ]);
    mkdirSync(join(data, 'adapters'));
    const served = writeBadAdapter(join(data, 'adapters', 'default.safetensors'));
    const suggest = async () => (await runCommand(['suggest', 'c', '--document', 'pump', '--data', data])).stdout;
    const listBefore = await suggest();
    const python = standIn(KEEPS_THE_START);

    const first = JSON.parse((await train('--data', data, '--python', python, '--json')).stdout);
    expect(first).toMatchObject({ heldOut: 'documents', adapter: served, queries: { test: 6 } });
    // The ranker learns what the adapter does, so the private search is not among them.
    expect(first.ranker.queries.learned).toBe(first.queries.adapter);
    expect(first.ranker.queries.learned + first.ranker.queries.test).toBe(QUERIES.length);
    expect(collectionOfAdapter(served)).toBe('default');
    expect(first.after.mrr).toBeGreaterThan(first.before.mrr);
    expect(await suggest()).not.toBe(listBefore);

    const { pieces } = await loadTokeniser(MODEL, resolveSettings(), SILENT);
    const steps = readFileSync(`${python}.steps`, 'utf8')
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => JSON.parse(line));
    const learned = steps.flatMap(({ queries }) =>
      queries.map(({ ids }) =>
        ids
          .map((id) => pieces[id])
          .join('')
          .trim(),
      ),
    );
    expect(new Set(learned)).toEqual(new Set(QUERIES.map(({ query }) => query)));

    const { sha256 } = readAdapter(served, MODEL);
    expect((await train('--data', data, '--python', python)).stdout).toMatch(/^MRR +(0\.\d+) +\1$[\s\S]*No better/m);
    expect(readAdapter(served, MODEL).sha256).toBe(sha256);
  });

  it('leaves nothing behind when it is interrupted', async () => {
    const [data, temporary] = [join(scratchFolder(), 'data'), join(scratchFolder(), 'tmp')];
    mkdirSync(temporary);
    const python = standIn('setTimeout(() => {}, 60_000)');
    const args = ['train', folderWith(QUERIES), '--sample', '1', '--data', data, '--python', python];
    const { child, finished } = startCommand(args, { env: { TMPDIR: temporary } });
    await vi.waitUntil(() => existsSync(`${python}.steps`), { timeout: 100_000 });
    child.kill('SIGINT');
    expect((await finished).status).toBe(130);
    expect(existsSync(data)).toBe(false);
    expect(readdirSync(temporary)).toEqual([]);
  });
});

const missingPython = process.env.DOCQAC_TEST_PYTHON ? undefined : 'a Python with PyTorch in DOCQAC_TEST_PYTHON';

describeUnlessMissing(missingPython, 'docqac train with the real script', () => {
  it('learns a phrasing', { timeout: 600_000 }, async () => {
    const out = join(scratchFolder(), 'adapter.safetensors');
    const { stdout } = await train(
      folderWith(QUERIES),
      '--python',
      process.env.DOCQAC_TEST_PYTHON,
      '--out',
      out,
      '--json',
    );
    const { before, after } = JSON.parse(stdout);
    expect(after.mrr).toBeGreaterThan(1.1 * before.mrr);
    expect(readAdapter(out, MODEL).ranking).toBeDefined();
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { queryTrie } from '../../src/eval/baselines.js';
import { withSuffixes } from '../../src/eval/paper-systems.js';
import { chooseSystems } from '../../src/eval/systems.js';
import { runCommand } from '../support/command.js';
import { LEASE } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

it('completes the end of a prefix from the suffixes of entries', () => {
  const trie = queryTrie([
    { query: 'late rent payment', count: 2 },
    { query: 'parking' },
    { query: 'my rent paperwork' },
  ]);
  expect(withSuffixes(trie, 'my rent pa')).toEqual(['my rent paperwork', 'my rent payment', 'my rent parking']);
});

it("has all the paper's rows, and its grid", () => {
  const names = (...chosen) => chooseSystems(chosen, true).map(({ name }) => name);
  expect(names('all')).toEqual(
    expect.arrayContaining(['stock', 'global+rerank', 't5+docq-hard', 'P+TUS', 'Rel+Dense', 'bart+docc']),
  );
  expect(new Set(names('sweep-docq')).size).toBe(48);
  expect(() => names('t5+other:1/1/1')).toThrow(/no system/);
});

it('under the hard constraint lists only what the trie holds, and under a weak penalty can leave it', async () => {
  const folder = scratchFolder();
  const files = {
    documents: [LEASE],
    log: [{ document: 'lease', query: 'zebra fee' }],
    queries: ['zebra fee', 'deposit'].map((query) => ({ document: 'lease', query })),
  };
  for (const [name, rows] of Object.entries(files)) {
    writeFileSync(join(folder, `${name}.jsonl`), rows.map((row) => JSON.stringify(row)).join('\n'));
  }
  const systems = 't5+docq-hard,t5+docq:0.5/0.5/1,docq+rerank';
  const { stdout } = await runCommand([
    'eval',
    folder,
    '--log',
    join(folder, 'log.jsonl'),
    '--systems',
    systems,
    '--skip-sbmrr',
    '--json',
  ]);
  const mrrsOf = (split) =>
    JSON.parse(stdout)
      .splits.find(({ name }) => name === split)
      .systems.map(({ mrr }) => mrr);
  expect(mrrsOf('SS')).toEqual([1, expect.any(Number), 1]);
  expect(mrrsOf('US').map(Math.sign)).toEqual([0, 1, 0]);
});

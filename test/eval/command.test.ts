import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCommand } from '../support/command.js';
import { scratchFolder } from '../support/scratch.js';

const DOCUMENTS = [
  { id: 'lease', text: 'The rent is due. The rent is high. The rent is late. A renewal needs notice.' },
  { id: 'loan', text: 'Interest is due. A renewal costs interest.' },
];

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, rows] of Object.entries({ documents: DOCUMENTS, ...files })) {
    writeFileSync(join(folder, `${name}.jsonl`), rows.map((row) => JSON.stringify(row)).join('\n'));
  }
  return folder;
}

const evaluate = (folder, systems, ...flags) =>
  runCommand(['eval', folder, '--skip-sbmrr', '--systems', systems, ...flags]);

describe('docqac eval on questions', () => {
  const questions = [
    { document: 'lease', question: 'when is the rent due', answers: [[0, 16]] },
    { document: 'loan', question: 'who won the world cup', answers: [[0, 8]] },
  ];

  it('scores passages beside plain BM25', async () => {
    const { passages } = JSON.parse((await runCommand(['eval', folderWith({ questions }), '--json'])).stdout);
    const meanLength = DOCUMENTS[0].text.length;
    expect(passages).toMatchObject({
      questions: 2,
      systems: ['bm25', 'lexical', 'semantic'].map((name) => ({ name, mrr: 0.5, empty: 0.5, meanLength })),
    });
  });

  it('names the line of an answer that is not in the text', async () => {
    const folder = folderWith({ questions: [questions[0], { ...questions[1], answers: [[0, 999]] }] });
    expect((await runCommand(['eval', folder])).stderr).toMatch(/questions\.jsonl, line 2: "answers" must/);
  });
});

describe('docqac eval', () => {
  it('scores the baselines and the served code', async () => {
    const folder = folderWith({ queries: [{ document: 'lease', query: 'Renewal' }] });
    const { stdout } = await evaluate(folder, 'stock,instant,lexical', '--json');
    const [{ name, prefixes, systems }] = JSON.parse(stdout).splits;
    expect({ name, prefixes }).toEqual({ name: 'all', prefixes: 6 });
    // Second to "rent" for three letters, then first for three.
    expect(systems[0]).toMatchObject({ name: 'stock', mrr: 0.75, earlyMrr: 0.5, mrl: 6 });
    expect(systems[1]).toMatchObject({ name: 'instant', mrl: 6 });
    expect(systems[2]).toMatchObject({ name: 'lexical', mrl: 6 });
  });

  it('reports the four splits of a log, and draws them', async () => {
    const queries = ['lease', 'loan'].flatMap((document) => ['renewal', 'due'].map((query) => ({ document, query })));
    const folder = folderWith({ queries, log: [{ document: 'lease', query: 'renewal', count: 50 }] });
    const chart = join(folder, 'chart.svg');
    const { stdout } = await evaluate(folder, 'instant+log,docq', '--log', join(folder, 'log.jsonl'), '--chart', chart);
    expect(stdout).toContain('2 documents, a real log of 50 searches');
    expect(stdout.match(/^[SU]{2}(?=: 1 quer)/gm)).toEqual(['SS', 'SU', 'US', 'UU']);
    expect(stdout).toMatch(/SS:.*\n\n.*\n.*\n\| instant\+log \| 1\.000 .*\n\| docq +\| 1\.000 /);
    expect(readFileSync(chart, 'utf8').match(/<polyline/g)).toHaveLength(8);
  });

  it.each([
    [
      { queries: [{ document: 'deed', query: 'rent' }] },
      'stock',
      /queries\.jsonl, line 1: The query names no document/,
    ],
    [{}, 'stock', /Cannot read .*queries\.jsonl/],
    [{}, 'best', /no system "best"\. Choose from: .*stock/],
    [{}, 'docq', /needs a log/],
  ])('names what is wrong with its input: %#', async (files, systems, message) => {
    const { status, stderr } = await evaluate(folderWith(files), systems);
    expect(status).not.toBe(0);
    expect(stderr).toMatch(message);
  });
});

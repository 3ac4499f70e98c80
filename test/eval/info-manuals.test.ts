import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { hashOf } from '../../src/index/lexicon/hashes.js';
import { Lexicon, TRAIT, traitOf } from '../../src/index/lexicon/lexicon.js';
import { readInfoManuals } from '../../training/ranker/info-manuals.js';
import { encodeLexicon, sumTallies, tallyBook } from '../../training/ranker/lexicon-tally.js';
import { scratchFolder } from '../support/scratch.js';

const node = (name, body) => `\x1f\nFile: pump.info,  Node: ${name},  Up: Top\n\n${body}\n`;

it('reads an Info manual as chapters with their index entries', () => {
  const entries = ['valves, closing', 'pressure, of water', ...'abcdef'.split('').map((letter) => `seal ${letter}`)];
  const index = ['Use', 'Care'].flatMap((name) => entries.map((entry) => `* ${entry}:   ${name}.   (line  6)`));
  const manual = [
    node(
      'Use',
      '1 Use\n*****\n\nClose the valve before you open the housing, or the water will\nrun out.\n\n     pump --stop\n\n* Menu:\n\n* Care::',
    ),
    node('Care', '2 Care\n******\n\nKeep it dry.'),
    node('Index', `Index\n*****\n\n\0\b[index\0\b]\n* Menu:\n\n${index.join('\n')}`),
  ];
  const folder = scratchFolder();
  writeFileSync(join(folder, 'pump.info.gz'), gzipSync(manual.join('')));

  const [{ name, chapters }] = readInfoManuals(folder);
  const use = chapters.find(({ title }) => title === 'Use');
  expect([name, chapters.length]).toEqual(['pump', 2]);
  expect(use.text.trim()).toBe(
    '# Use\n\nClose the valve before you open the housing, or the water will run out.\n\n```\npump --stop\n```',
  );
  expect(use.queries.slice(0, 2)).toEqual(['closing valves', 'pressure of water']);
});

it("keeps a book's own index out of the lexicon that its rows are described with", () => {
  const book = (queries) => tallyBook({ name: 'a', chapters: [{ title: '', text: 'Close the valve.', queries }] });
  const tallies = [book(['valve']), book([]), book([])];
  const isQuery = (without) =>
    new Lexicon(encodeLexicon(sumTallies(tallies), without)).words.trait(hashOf('valve'), TRAIT.isQuery);
  expect(isQuery(tallies[0])).toBe(traitOf(0));
  expect(isQuery(tallies[1])).toBeGreaterThan(traitOf(0));
});

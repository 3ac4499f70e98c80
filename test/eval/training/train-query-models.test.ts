import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { toyLstm } from '../../model/toy-lstm.js';
import { runCommand } from '../../support/command.js';
import { GERMAN, GERMAN_SEARCHES } from '../../support/german.js';
import { collectionWith, openLibrary } from '../../support/library.js';
import { describeUnlessMissing } from '../../support/needs.js';
import { scratchFolder } from '../../support/scratch.js';

async function dataWith(queries) {
  const data = scratchFolder();
  const docqac = await openLibrary({ data });
  await (await collectionWith(docqac, GERMAN, 'default')).importQueries(queries);
  await docqac.close();
  return data;
}

/** Stands in for Python: keeps the texts that it was given, and answers with an untrained model. */
function standIn(vocabularyOf = (vocabulary) => vocabulary) {
  const { path: weights, data } = toyLstm(128, 0.01);
  const path = join(scratchFolder(), 'python.cjs');
  const script = `#!${process.execPath}
    const fs = require('node:fs');
    const flags = Object.fromEntries(process.argv.slice(3).map((flag) => flag.slice(2).split('=')));
    if (flags.texts) fs.copyFileSync(flags.texts, __filename + '.texts');
    if (flags.texts) fs.writeFileSync(flags.out, ${JSON.stringify(vocabularyOf(data.vocabulary))});
    if (flags.steps) fs.copyFileSync(${JSON.stringify(weights)}, flags.out);`;
  writeFileSync(path, script, { mode: 0o755 });
  return path;
}

const train = (data, ...args) => runCommand(['train', '--sample', '8', '--data', data, ...args]);

async function suggest(data, prefix) {
  return JSON.parse((await runCommand(['suggest', prefix, '--document', 'de0', '--data', data, '--json'])).stdout);
}

describe('docqac train outside English', () => {
  it('keeps a model that wins, learning no private search, and removes it once a run does not win', async () => {
    const secrets = GERMAN.map(({ id }) => ({ document: id, query: 'mein geheimnis', user: 'ann' }));
    const data = await dataWith([...GERMAN_SEARCHES.slice(0, 100), ...secrets]);
    const python = standIn();
    const { queryModels } = JSON.parse((await train(data, '--python', python, '--json')).stdout);
    expect(queryModels).toMatchObject([{ language: 'de', heldOut: 'documents', queries: { test: 8 }, isKept: true }]);
    expect((await suggest(data, 'was kostet dichtun')).mode).toBe('guided');

    const texts = readFileSync(`${python}.texts`, 'utf8');
    expect(texts.split('\n')).toEqual(expect.arrayContaining(['was kostet dichtung', 'kupplung']));
    expect(texts).not.toContain('geheimnis');

    // With no "e" it can spell none of the test's queries.
    const useless = standIn((vocabulary) => vocabulary.replace('"e":', '"я":'));
    expect((await train(data, '--python', useless)).stdout).toMatch(/language "de"[\s\S]*Not clearly better/);
    expect((await suggest(data, 'was kostet dichtun')).mode).toBe('instant');
  });

  it('refuses a language with too few searches, and a result that belongs elsewhere', async () => {
    expect((await train(await dataWith(GERMAN_SEARCHES.slice(0, 99)))).stderr).toContain(
      '99 for documents in other languages than English, each of which needs 100',
    );
    const { stderr } = await train(await dataWith(GERMAN_SEARCHES), '--out', join(scratchFolder(), 'adapter'));
    expect(stderr).toContain("only from a collection's own log, without --out");
  });
});

const missingPython = process.env.DOCQAC_TEST_PYTHON ? undefined : 'a Python with PyTorch in DOCQAC_TEST_PYTHON';

describeUnlessMissing(missingPython, 'docqac train outside English with the real scripts', () => {
  it('learns to finish words', { timeout: 600_000 }, async () => {
    const data = await dataWith(GERMAN_SEARCHES.filter(({ query }) => !query.endsWith('kupplung')));
    expect((await train(data, '--python', process.env.DOCQAC_TEST_PYTHON)).stdout).toContain('Better: it is stored');
    // The log lacks this question, so the model has its last word from the documents' phrases.
    const { suggestions } = await suggest(data, 'was kostet ku');
    expect(suggestions[0]).toMatchObject({ text: 'was kostet Kupplung', source: 'model' });
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { openCheckpoint } from '../../src/model/checkpoint.js';
import { buildGraphs } from '../../src/model/graph/build.js';
import { fastestPrecision } from '../../src/model/graph/probe.js';
import { LanguageModel } from '../../src/model/language-model.js';
import { TokenTree } from '../../src/model/token-tree.js';
import { scratchFolder } from '../support/scratch.js';
import { writeSafetensors } from './safetensors-writer.js';

// Made by training/record_reference.py.
const REFERENCE = JSON.parse(readFileSync('test/model/fixtures/reference.json', 'utf8'));
const MEAN_INTEGER_ERROR_NATS = 1;

const sum = (values) => values.reduce((a, b) => a + b, 0);

async function stock(model) {
  return { ...(await openCheckpoint({ ...resolveSettings(), model }, SILENT)), adapter: undefined };
}

async function conditioned(checkpoint, precision) {
  const model = await LanguageModel.open(checkpoint, buildGraphs(checkpoint, precision));
  const encodings = await model.encode(REFERENCE[checkpoint.name].context.map(({ tokens }) => tokens));
  return () => new TokenTree(checkpoint.tokeniser, (nodes) => model.evaluate(encodings, nodes));
}

/** Each query's log-probability, less the recorded one. */
async function errorsOf({ name, tokeniser }, tree, { tokenByToken = false } = {}) {
  const { queries } = REFERENCE[name];
  for (const { tokens } of tokenByToken ? queries : []) {
    for (let length = 0; length <= tokens.length; length++) await tree.evaluate([tree.nodeOf(tokens.slice(0, length))]);
  }
  await tree.evaluate(queries.map(({ tokens }) => tree.nodeOf(tokens)));
  return queries.map(
    ({ tokens, logProbabilities }) =>
      tree.logProbabilityOf(tree.nodeOf([...tokens, tokeniser.end])) - sum(logProbabilities),
  );
}

const meanSize = (errors) => sum(errors.map(Math.abs)) / errors.length;

describe.each(Object.keys(REFERENCE))('%s', (name) => {
  it('tokenises as transformers does', async () => {
    const { tokeniser } = await stock(name);
    for (const { text, tokens } of REFERENCE[name].context) expect(tokeniser.segment(text)).toEqual(tokens);
    for (const { key, tokens } of REFERENCE[name].queries) expect(tokeniser.query(key)).toEqual(tokens);
  });

  it('agrees with transformers in fp32, as one tree or a token at a time', async () => {
    const checkpoint = await stock(name);
    const newTree = await conditioned(checkpoint, 'fp32');
    for (const tokenByToken of [false, true]) {
      for (const error of await errorsOf(checkpoint, newTree(), { tokenByToken }))
        expect(Math.abs(error)).toBeLessThan(0.01);
    }
  });

  it('stays within its stated error in 8 bits', async () => {
    const checkpoint = await stock(name);
    const newTree = await conditioned(checkpoint, await fastestPrecision());
    expect(meanSize(await errorsOf(checkpoint, newTree()))).toBeLessThan(MEAN_INTEGER_ERROR_NATS);
  });
});

it('is as accurate in the form for processors without VNNI, and however its passes are cut', async () => {
  const checkpoint = await stock('t5-small');
  const newTree = await conditioned(checkpoint, 'uint8');
  const atOnce = await errorsOf(checkpoint, newTree());
  const inSteps = await errorsOf(checkpoint, newTree(), { tokenByToken: true });
  expect(meanSize(atOnce)).toBeLessThan(MEAN_INTEGER_ERROR_NATS / 2);
  expect(meanSize(atOnce.map((error, n) => error - inSteps[n]))).toBeLessThan(0.1);
});

describe('an adapter', () => {
  const MODULE = 'decoder.block.5.layer.2.DenseReluDense.wo';
  const open = (metadata, tensors = {}) => {
    const adapter = join(scratchFolder(), 'adapter.safetensors');
    writeSafetensors(adapter, tensors, { format: '1', base: 'google-t5/t5-small', ...metadata });
    return openCheckpoint({ ...resolveSettings(), adapter }, SILENT);
  };
  const factors = (columns) => ({
    [`${MODULE}.lora_A`]: { shape: [2, columns], value: (n) => Math.sin(n) },
    [`${MODULE}.lora_B`]: { shape: [512, 2], value: (n) => Math.cos(n) },
  });

  it('changes what the model says', async () => {
    const checkpoint = await open({}, factors(2048));
    const newTree = await conditioned(checkpoint, 'uint8');
    expect(meanSize(await errorsOf(checkpoint, newTree()))).toBeGreaterThan(MEAN_INTEGER_ERROR_NATS);
  });

  it('is refused by name if it is for another model, newer, or of the wrong shape', async () => {
    await expect(open({ base: 'facebook/bart-base' })).rejects.toThrow(
      /for facebook\/bart-base, not for google-t5\/t5-small/,
    );
    await expect(open({ format: '2' })).rejects.toThrow(/format 2.*Upgrade/);
    const misshapen = await open({}, factors(100));
    expect(() => buildGraphs(misshapen, 'uint8')).toThrow(MODULE);
  });
});

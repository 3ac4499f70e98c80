import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Reporter } from '../../core/progress.js';
import { lstmGraph } from '../../model/graph/lstm.js';
import { type LstmData, tokeniserOf } from '../../model/lstm.js';
import { Safetensors } from '../../model/safetensors.js';
import type { Tokeniser } from '../../model/tokeniser.js';
import { runScript } from './python.js';
import type { Random } from './random.js';
import { withScratch } from './scratch.js';

export interface LstmRecipe {
  vocabulary: 'character' | 'bpe' | 'unigram';
  /** The vocabulary's size, unless there are more characters than this. */
  subwords: number;
  hidden: number;
  dropout: number;
  /** Texts in an optimiser step. */
  batch: number;
  /** Another way to cut a text into tokens than the one that is served, given the learned vocabulary. */
  spellerOf?(tokeniser: Tokeniser, vocabulary: string): Tokeniser['query'];
}

export interface LstmTools {
  python: string;
  random: Random;
  reporter: Reporter;
}

/** Texts of like length share a batch, since padding costs as much as text. */
function batchesOf(texts: number[][], size: number, random: Random): number[][][] {
  const sorted = random.shuffled(texts).sort((a, b) => a.length - b.length);
  const count = Math.ceil(sorted.length / size);
  return random.shuffled(Array.from({ length: count }, (_, n) => sorted.slice(n * size, (n + 1) * size)));
}

async function learnVocabulary(keys: string[], recipe: LstmRecipe, python: string, folder: string): Promise<string> {
  const [texts, out] = [join(folder, 'texts.txt'), join(folder, 'tokenizer.json')];
  await writeFile(texts, [...new Set(keys)].join('\n'));
  await runScript(python, 'learn_vocabulary.py', { texts, kind: recipe.vocabulary, size: recipe.subwords, out });
  return readFile(out, 'utf8');
}

/** Learns a vocabulary and a model from nothing but these normalised texts, which are given epoch by epoch. */
export function trainLstm(
  epochs: readonly (readonly string[])[],
  recipe: LstmRecipe,
  { python, random, reporter }: LstmTools,
): Promise<LstmData> {
  return withScratch(async (folder) => {
    const vocabulary = await learnVocabulary(epochs.flat(), recipe, python, folder);
    const tokeniser = tokeniserOf(vocabulary);
    const spell = recipe.spellerOf?.(tokeniser, vocabulary) ?? ((key) => tokeniser.query(key));
    const idsOf = (key: string): number[][] => {
      const tokens = spell(key);
      return tokens ? [[tokeniser.start, ...tokens, tokeniser.end]] : [];
    };
    const batches = epochs.flatMap((epoch) => batchesOf(epoch.flatMap(idsOf), recipe.batch, random));

    const [steps, out] = [join(folder, 'steps.jsonl'), join(folder, 'lstm.safetensors')];
    await writeFile(steps, batches.map((batch) => `${JSON.stringify(batch)}\n`).join(''));
    const { hidden, dropout } = recipe;
    await runScript(python, 'train_lstm.py', { steps, tokens: tokeniser.pieces.length, hidden, dropout, out }, (line) =>
      reporter.progress({ task: 'Training', unit: 'steps', done: Number(line), total: batches.length }),
    );
    const weights = new Safetensors(out);
    try {
      return { vocabulary, hidden, graph: Buffer.from(lstmGraph(weights, tokeniser.keyTokens)).toString('base64') };
    } finally {
      weights.close();
    }
  });
}

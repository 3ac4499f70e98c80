import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { fetchModel } from '../../src/model/files.js';
import { dropUnigramTrie } from '../../src/model/unigram.js';

it('tokenises without the trie as the library does with it', async () => {
  const folder = await fetchModel('t5-small', ['tokenizer.json'], resolveSettings(), SILENT);
  const file = { ...JSON.parse(readFileSync(join(folder, 'tokenizer.json'), 'utf8')), added_tokens: [] };
  const [stock, lean] = [new Tokenizer(file, {}), new Tokenizer(file, {})];
  dropUnigramTrie(lean);
  expect([stock, lean].map(({ model }) => 'root' in model.trie)).toEqual([true, false]);

  const longestPieces = stock.model.vocab.toSorted((a, b) => b.length - a.length).slice(0, 200);
  const texts = [readFileSync('samples/lease.md', 'utf8'), longestPieces.join(''), '', 'naïve 契約 a😀b {x} </s>'];
  for (const text of texts) expect(lean.encode(text).ids).toEqual(stock.encode(text).ids);
});

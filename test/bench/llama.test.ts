import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { LlamaTokeniser, openLlama, rotaryFrequencies } from '../../bench/llama/checkpoint.js';
import { buildLlamaGraphs } from '../../bench/llama/graphs.js';
import { LlamaModel } from '../../bench/llama/model.js';
import { LlamaSuggester } from '../../bench/llama/suggester.js';
import { SILENT } from '../../src/core/progress.js';
import { PAPER_DECODING } from '../../src/decoder/guided/decoding.js';
import { describeUnlessMissing } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';

const MERGES = ['Ġ r', 'Ġr e', 'n t', 'Ġre nt', 'Ġ d', 'e w'];
const TOKENS = ['<|begin|>', ...'abcdefghijklmnopqrstuvwxyzA:ĊĠ', ...MERGES.map((merge) => merge.replace(' ', ''))];
const TOKENIZER = {
  added_tokens: [{ id: 0, content: TOKENS[0] }],
  normalizer: null,
  post_processor: null,
  pre_tokenizer: { type: 'ByteLevel', add_prefix_space: false, use_regex: true },
  decoder: { type: 'ByteLevel' },
  model: { type: 'BPE', vocab: Object.fromEntries(TOKENS.map((token, id) => [token, id])), merges: MERGES },
};
const CONFIG = {
  ...{ vocab_size: TOKENS.length, bos_token_id: 0, hidden_size: 48, intermediate_size: 64, num_hidden_layers: 2 },
  ...{ num_attention_heads: 6, num_key_value_heads: 2, tie_word_embeddings: false },
  // A head's four frequencies fall in all three bands of Llama 3's scaling.
  rope_parameters: {
    ...{ rope_type: 'llama3', rope_theta: 1000, factor: 8 },
    ...{ low_freq_factor: 1, high_freq_factor: 4, original_max_position_embeddings: 64 },
  },
};
const TEXTS = ['title: office lease', 'the rent is due monthly', 'renewal needs notice', 'title: another lease'];
/** They share a head, a whole prompt, and first tokens. Together they are longer than one block of training. */
const CASES = [
  { key: 'rent due', sees: [0, 1, 2] },
  { key: 'rent day', sees: [0, 1, 2] },
  { key: 'renewal', sees: [0, 2, 1] },
  { key: 'rent', sees: [3] },
];

const tokeniser = new LlamaTokeniser(TOKENIZER, 0);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const python = process.env.DOCQAC_TEST_PYTHON;

it('refuses rotary scaling that it does not know', () => {
  const config = { ...CONFIG, rope_parameters: undefined };
  expect(rotaryFrequencies({ ...config, rope_theta: 16, rope_scaling: null })).toEqual(
    Float32Array.of(1, 0.5, 0.25, 0.125),
  );
  expect(() => rotaryFrequencies({ ...config, rope_scaling: { type: 'linear' } })).toThrow(/scaled/);
  expect(() => rotaryFrequencies({ ...config, rope_parameters: { rope_type: 'yarn' } })).toThrow(/scaled/);
});

describeUnlessMissing(
  python ? undefined : 'a Python with PyTorch in DOCQAC_TEST_PYTHON',
  'a small random Llama',
  () => {
    let reference, checkpoint;

    beforeAll(async () => {
      const folder = scratchFolder();
      const queries = CASES.map(({ key, sees }) => ({
        ids: [tokeniser.start, ...tokeniser.query(key), tokeniser.end],
        given: 1,
        sees,
      }));
      const step = tokeniser.framed({ segments: TEXTS.map((text) => tokeniser.segment(text)), queries });
      const printed = execFileSync(python, ['test/bench/tiny_llama.py', folder], {
        input: JSON.stringify([CONFIG, tokeniser.keyTokens, step]),
        env: { ...process.env, PYTHONPATH: ['training', 'bench/llama'].join(delimiter) },
        stdio: 'pipe',
      });
      reference = JSON.parse(printed.toString());
      writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(TOKENIZER));
      checkpoint = await openLlama(
        { model: folder, adapter: join(folder, 'adapter.safetensors'), models: folder },
        SILENT,
      );
    });

    async function suggesterOf(precision) {
      const model = await LlamaModel.open(checkpoint, buildLlamaGraphs(checkpoint, precision));
      return new LlamaSuggester(model, { segments: async () => TEXTS.slice(0, 3) });
    }

    /** For every token after every start of every query, its log-probability less PyTorch's. */
    async function errorsOf(suggester, { tokenByToken }) {
      const errors = [];
      for (const [n, { key, sees }] of CASES.entries()) {
        const tree = await suggester.treeAfter(sees.map((text) => TEXTS[text]));
        if (!tokenByToken) await tree.evaluate(CASES.map((each) => tree.nodeOf(tokeniser.query(each.key))));
        for (const [length, expected] of reference.transformers[n].entries()) {
          const node = tree.nodeOf(tokeniser.query(key).slice(0, length));
          await tree.evaluate([node]);
          errors.push(
            ...tokeniser.keyTokens.map((token, column) => tree.logProbabilityAfter(node, token) - expected[column]),
          );
        }
      }
      return errors.map(Math.abs);
    }

    it.each([false, true])('agrees with transformers in fp32 (a token at a time: %s)', async (tokenByToken) => {
      expect(Math.max(...(await errorsOf(await suggesterOf('fp32'), { tokenByToken })))).toBeLessThan(0.002);
    });

    it('stays close in 8 bits', async () => {
      const errors = await errorsOf(await suggesterOf('uint8'), { tokenByToken: false });
      expect(sum(errors) / errors.length).toBeLessThan(0.15);
    });

    it('is trained on the probabilities that it serves', async () => {
      const suggester = await suggesterOf('fp32');
      for (const [n, { key, sees }] of CASES.entries()) {
        const tree = await suggester.treeAfter(sees.map((text) => TEXTS[text]));
        const node = tree.nodeOf(tokeniser.query(key));
        await tree.evaluate([node]);
        expect(tree.logProbabilityOf(node.child(tokeniser.end))).toBeCloseTo(-reference.training[n], 2);
      }
    });

    it('completes a prefix that ends inside a token', async () => {
      const request = { prefix: 'ren', size: 5, candidates: [], related: [] };
      const { candidates } = await (await suggesterOf('fp32')).complete(request, {
        decoding: { ...PAPER_DECODING, guides: [] },
      });
      expect(candidates.length).toBeGreaterThanOrEqual(5);
      for (const { key } of candidates) expect(key).toMatch(/^ren[a-z: ]+$/);
    });
  },
);

import { join } from 'node:path';
import { Random } from '../../src/eval/training/random.js';
import { lstmGraph } from '../../src/model/graph/lstm.js';
import { tokeniserOf } from '../../src/model/lstm.js';
import { Safetensors } from '../../src/model/safetensors.js';
import { scratchFolder } from '../support/scratch.js';
import { writeSafetensors } from './safetensors-writer.js';

const SPECIAL = ['<pad>', '</s>', '<unk>'];
const TOKENS = [...SPECIAL, ...'▁abcdefghijklmnopqrstuvwxyz'];
const WIDTH = 3;

/** Single letters, as the tokenizers library writes them. */
const VOCABULARY = JSON.stringify({
  added_tokens: SPECIAL.map((content, id) => ({ id, content, special: true })),
  normalizer: null,
  pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always', split: true },
  post_processor: null,
  decoder: null,
  model: {
    type: 'BPE',
    unk_token: '<unk>',
    vocab: Object.fromEntries(TOKENS.map((text, id) => [text, id])),
    merges: [],
  },
});

/** An untrained LSTM, with weights from -spread to spread, under the names that the training script gives them. */
export function toyLstm(hidden, spread) {
  const random = new Random('weights');
  const matrix = (rows, columns) =>
    Array.from({ length: rows }, () => Array.from({ length: columns }, () => spread * (2 * random.next() - 1)));
  const weights = {
    embeddings: matrix(TOKENS.length, WIDTH),
    'lstm.weight_ih_l0': matrix(4 * hidden, WIDTH),
    'lstm.weight_hh_l0': matrix(4 * hidden, hidden),
    'lstm.bias_ih_l0': matrix(1, 4 * hidden),
    'lstm.bias_hh_l0': matrix(1, 4 * hidden),
    'projection.weight': matrix(WIDTH, hidden),
    bias: matrix(1, TOKENS.length),
  };
  const path = join(scratchFolder(), 'lstm.safetensors');
  const tensors = Object.entries(weights).map(([name, rows]) => [
    name,
    { shape: [rows.length, rows[0].length], value: (n) => rows[Math.floor(n / rows[0].length)][n % rows[0].length] },
  ]);
  writeSafetensors(path, Object.fromEntries(tensors));
  const file = new Safetensors(path);
  const graph = Buffer.from(lstmGraph(file, tokeniserOf(VOCABULARY).keyTokens)).toString('base64');
  file.close();
  return { weights, path, data: { vocabulary: VOCABULARY, hidden, graph } };
}

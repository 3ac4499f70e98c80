import { describe, expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { EMBEDDING_SIZE, loadEmbedder } from '../../src/model/embedder.js';
import { loadTokeniser } from '../../src/model/tokeniser.js';

const settings = resolveSettings();
const t5 = await loadTokeniser('t5-small', settings, SILENT);
const bart = await loadTokeniser('bart-base', settings, SILENT);
const spelled = (tokeniser, tokens) => tokens.map((token) => tokeniser.pieces[token]).join('');

describe('the tokeniser', () => {
  it('never makes a special token of text', () => {
    for (const tokeniser of [t5, bart]) {
      const tokens = tokeniser.encode('a </s> b<pad> <s> <extra_id_0> <mask>');
      expect(tokens).not.toContain(tokeniser.end);
      expect(tokens).not.toContain(tokeniser.start);
    }
    expect(spelled(bart, bart.encode('a </s> <mask>'))).toBe(' a </s> <mask>');
  });

  it('says which queries it cannot spell', () => {
    expect(spelled(t5, t5.query('os.path.join c++'))).toBe(' os.path.join c++');
    for (const key of ['a{b}', '\\section', '契約']) {
      expect(t5.query(key)).toBeUndefined();
      expect(bart.query(key)).toBeDefined();
    }
  });

  it('cuts a text at a word', () => {
    expect(t5.truncate('the rent is due', 2)).toBe('the rent');
    expect(t5.segment('x'.repeat(1e6))).toHaveLength(511);
  });
});

describe('the embedder', async () => {
  const embedder = await loadEmbedder(settings, SILENT);
  const rowOf = (rows, n) => rows.subarray(n * EMBEDDING_SIZE, (n + 1) * EMBEDDING_SIZE);
  const dot = (a, b) => a.reduce((sum, value, n) => sum + value * b[n], 0);

  it('gives unit rows that are near for texts that mean the same', async () => {
    const rows = await embedder.embed([
      'the tenant pays rent',
      'monthly lease payment',
      'a quasar',
      '',
      'word '.repeat(2000),
    ]);
    for (let n = 0; n < 5; n++) expect(dot(rowOf(rows, n), rowOf(rows, n))).toBeCloseTo(1, 4);
    expect(dot(rowOf(rows, 0), rowOf(rows, 1))).toBeGreaterThan(dot(rowOf(rows, 0), rowOf(rows, 2)) + 0.3);
  });

  it('gives a text the same row in any company', async () => {
    expect(rowOf(await embedder.embed(['a quasar', 'rent']), 1)).toEqual(await embedder.embed(['rent']));
  });

  it('switches the runtime’s telemetry off', () => {
    expect(process.env.ORT_DISABLE_TELEMETRY).toBe('1');
  });
});

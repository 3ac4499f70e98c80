import { describe, expect, it } from 'vitest';
import { TIER } from '../../src/decoder/candidate.js';
import { finishList } from '../../src/decoder/list.js';
import { normalise } from '../../src/text/normalise.js';

const candidate = (text, probability, more = {}) => ({
  key: normalise(text),
  text,
  score: Math.log(probability),
  source: 'document',
  count: 1,
  tier: TIER.exact,
  ...more,
});
const finish = (candidates, options = {}) =>
  finishList(candidates, { size: 10, language: 'en', isBlocked: () => false, ...options });
const texts = (candidates, options?) => finish(candidates, options).map(({ text }) => text);

describe('finishList', () => {
  it.each([
    ['en', 'regular expression', 'regular expressions'],
    ['en', 'policies', 'policy'],
    ['en', 'cache', 'caches'],
    ['en', 'class', 'classes'],
    ['en', 'analysis', 'analyses'],
    ['en', 'tenant', 'tenant’s'],
    ['en', 'e-mail', 'emails'],
    ['en', 'organisation', 'organization'],
    ['en', 'U.S. Army', 'US Army'],
    ['de', 'System', 'Systemen'],
    ['fr', 'paquet', 'paquets'],
    ['ru', 'пакет', 'пакетами'],
    ['ja', 'サーバー', 'サーバ'],
  ])('gives one slot in %s to %j and %j', (language, first, second) => {
    expect(texts([candidate(second, 0.2), candidate(first, 0.3)], { language })).toEqual([first]);
  });

  it.each([
    ['employer', 'employee'],
    ['new', 'news'],
    ['http', 'https'],
    ['plan', 'plane'],
    ['vacuum', 'vacuuming'],
    ['2.0', '20'],
  ])('keeps %j and %j apart', (first, second) => {
    expect(texts([candidate(first, 0.3), candidate(second, 0.2)])).toEqual([first, second]);
  });

  it('gives slots by likelihood, typos last, and orders by tier with scores that never rise', () => {
    const candidates = [
      candidate('review', 0.5, { tier: TIER.typo }),
      candidate('lease renewal', 0.3, { tier: TIER.laterWord }),
      candidate('renewal', 0.123456),
      candidate('renewed', 0.01),
    ];
    expect(finish(candidates, { size: 2 })).toEqual([
      { text: 'renewal', score: 0.1235, source: 'document', count: 1 },
      { text: 'lease renewal', score: 0.1235, source: 'document', count: 1 },
    ]);
    expect(texts(candidates)).toEqual(['renewal', 'renewed', 'lease renewal', 'review']);
  });

  it('prefers the form that occurs, unless the other is far likelier', () => {
    const plural = candidate('lease terms', 0.3, { count: 0 });
    expect(texts([plural, candidate('lease term', 0.2)])).toEqual(['lease term']);
    expect(texts([plural, candidate('lease term', 0.02)])).toEqual(['lease terms']);
  });

  it('drops an unspaced word that lacks its last character', () => {
    const candidates = Object.entries({ 環境: 108, 環境変: 29, 環境変数: 28 }).map(([text, count]) =>
      candidate(text, 0.1, { count }),
    );
    expect(texts(candidates, { language: 'ja' })).toEqual(['環境', '環境変数']);
  });

  it('drops the start of a better phrase if it never stands alone', () => {
    const counts = { 'right of first refusal': 5, 'right of first': 5, 'pro rata share': 4, 'pro rata': 5 };
    const candidates = Object.entries(counts).map(([text, count]) => candidate(text, 0.1, { count }));
    expect(texts(candidates)).toEqual(['right of first refusal', 'pro rata share', 'pro rata']);
  });

  it('drops blocked phrases and generated fragments', () => {
    const candidates = [
      candidate('vacuum and', 0.4, { source: 'model' }),
      candidate('vile', 0.3),
      candidate('vitamin A', 0.1),
    ];
    expect(texts(candidates, { isBlocked: (key) => key === 'vile' })).toEqual(['vitamin A']);
  });
});

import { describe, expect, it } from 'vitest';
import { collectionPhrases } from '../../src/index/collection/phrase-worth.js';
import { buildTrie, Trie } from '../../src/index/trie.js';

function worthOf(text, { title = 'Notes', words = 1000, count = 1 } = {}) {
  const trie = new Trie(buildTrie([{ key: text.toLowerCase(), text, weight: 1, count }]));
  return collectionPhrases(trie, { title, language: 'en' }, words)[0].weight;
}

describe("a phrase's worth to a collection", () => {
  it.each([
    ['Monitoring with CloudWatch', true],
    ['Using CloudWatch', false],
    ['The AWS::Logs resource and CloudWatch', false],
    ['Monitoring your alarms', false],
  ])('is that of plain words if the title "%s" has the name in prose: %s', (title, isName) => {
    const [name, plain] = ['CloudWatch logs', 'cloudwatch logs'].map((text) => worthOf(text, { title }));
    expect(name / plain).toBeCloseTo(isName ? 1 : 0.03);
  });

  it('is less from fifty stubs than from one long page', () => {
    expect(50 * worthOf('code of conduct', { words: 20 })).toBeLessThan(worthOf('access keys', { words: 1000 }));
  });

  it('is less for words in an order that the text lacks, unless the title has them so', () => {
    expect(worthOf('bucket policy', { count: 0 })).toBeLessThan(worthOf('bucket policy'));
    const title = 'Bucket policy';
    expect(worthOf('bucket policy', { count: 0, title })).toBe(worthOf('bucket policy', { title }));
  });
});

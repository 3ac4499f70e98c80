import { expect, it } from 'vitest';
import { FoldedText } from '../../src/panel/page/alignment.js';

/** The printed text with brackets round what the stored text has in brackets. */
function aligned(stored, printed) {
  const span = [stored.indexOf('['), stored.indexOf(']') - 1];
  const parts = new FoldedText(stored.replace(/[[\]]/g, '')).findIn(new FoldedText(printed), span);
  return parts.reduceRight(
    (text, [from, to]) => `${text.slice(0, from)}[${text.slice(from, to)}]${text.slice(to)}`,
    printed,
  );
}

it.each([
  ['a ligature and a hyphen', 'an [efficient] pump', 'an [eﬃ-cient] pump'],
  ['a running head with the same word', '## Pumps\n\nOil the [pump] daily.', 'Pump care 12PumpsOil the [pump] daily.'],
  ['columns in another order', 'Left has a [pump]. Right has a pump too.', 'Right has a pump too.Left has a [pump].'],
  ['a footnote in between', '[the northern and southern one]', '[the northern a]1 A note.[nd southern one]'],
  ['characters beyond the basic plane', '𝒳 and 𠮷 are [𠮷田]', '𝒳 and 𠮷 are [𠮷田]'],
  ['a word that is not printed', 'a [valve] here', 'a pump here'],
])('finds a match on the printed page, given %s', (_, stored, printed) => {
  expect(aligned(stored, printed.replace(/[[\]]/g, ''))).toBe(printed);
});

import { describe, expect, it } from 'vitest';
import { inReadingOrder } from '../../src/ingest/sync/chunk-order.js';
import { contentOfRows } from '../../src/ingest/sync/content.js';
import { joinChunks } from '../../src/ingest/sync/join-chunks.js';
import { splitByLength, splitByParagraph } from '../support/chunk-rows.js';
import { LEASE } from '../support/library.js';

const LONG =
  'The tenant keeps the workshop clean, pays for water and power, and lets the landlord in once a year for the';

describe('joining chunks', () => {
  it('gives back the text, whatever the size and the overlap of the chunks', () => {
    for (let size = 41; size < 400; size += 7) {
      for (const overlap of [20, 27, 40]) {
        expect(joinChunks(splitByLength(LEASE.text, size, overlap))).toBe(LEASE.text);
        expect(joinChunks(splitByParagraph(LEASE.text, size, 3 * overlap))).toBe(LEASE.text);
      }
    }
  });

  it('keeps a line that the text itself repeats across a seam', () => {
    const text = `${LEASE.text}\n${'See the schedule.\n'.repeat(8)}${LEASE.text}`;
    expect(joinChunks(splitByLength(text, 100, 30))).toBe(text);
  });

  it.each([
    ['twenty shared characters', ['Xabcdefghijklmnopqrst', 'abcdefghijklmnopqrstY'], 'XabcdefghijklmnopqrstY'],
    ['nineteen', ['Xabcdefghijklmnopqrs', 'abcdefghijklmnopqrsY'], 'Xabcdefghijklmnopqrs\n\nabcdefghijklmnopqrsY'],
    ['a shared line', ['Pay.\n\n**Note**', '**Note**  \nIn May.'], 'Pay.\n\n**Note**  \nIn May.'],
    ['a shared rule', ['Pay.\n\n---', '---\n\nIn May.'], 'Pay.\n\n---\n\nIn May.'],
    ['two closing braces', ['```\na\n }', '}\n```'], '```\na\n }\n}\n```'],
    ["a heading's last words", ['# On Client VPN', 'Client VPN is on.'], '# On Client VPN\n\nClient VPN is on.'],
    ['two blocks of code', ['```\na\n```', '```\nb\n```'], '```\na\n```\n\n```\nb\n```'],
    ['a cut in code', ['```\none()', 'two()\n```', 'Done.'], '```\none()\ntwo()\n```\n\nDone.'],
    ['a cut in a table', ['| a | b |', '| c | d |'], '| a | b |\n| c | d |'],
    ['a cut in a sentence', [LONG, 'annual survey.'], `${LONG} annual survey.`],
    ['tags', ['red', 'blue'], 'red\n\nblue'],
  ])('joins %s', (_what, chunks, text) => {
    expect(joinChunks(chunks)).toBe(text);
  });
});

describe('the order of chunks', () => {
  const orderOf = (rows, order?) =>
    inReadingOrder(
      rows.map(([_id, at], _seq_no) => ({ _id, _seq_no, _source: { parent: 'p', at } })),
      { parent: 'parent', order },
    ).map(({ _id }) => _id);

  it('goes by the order field, else by numbered ids, else by the order of writing', () => {
    expect(orderOf([['a', '10'], ['b'], ['c', 9.5], ['d', 9.25]], 'at')).toEqual(['d', 'c', 'a', 'b']);
    expect(orderOf([['p_10'], ['p_9'], ['p_1']])).toEqual(['p_1', 'p_9', 'p_10']);
    expect(orderOf([['zq'], ['ak'], ['mm']])).toEqual(['zq', 'ak', 'mm']);
  });
});

describe('the content of rows', () => {
  const contentOf = (sources, fields) =>
    contentOfRows(
      'p',
      sources.map((_source, n) => ({ _id: `p${n}`, _source })),
      { html: [], text: ['text'], ...fields },
    );

  it("takes a repeated heading once, and a parent's own text in place of its chunks", async () => {
    const rows = [
      ['Rent', 'Pay the rent for the whole workshop'],
      ['Rent', 'rent for the whole workshop in May.'],
      ['Keys', 'Two.'],
    ].map(([head, text]) => ({ of: 'p', head, text }));
    const { document } = await contentOf(rows, { parent: 'of', text: ['head', 'text'] });
    expect(document.text).toBe('Rent\n\nPay the rent for the whole workshop in May.\n\nKeys\n\nTwo.');
    const whole = 'Pay the rent for the whole workshop in May. Two.';
    expect((await contentOf([...rows, { text: whole }], { parent: 'of' })).document.text).toBe(whole);
  });

  it('gathers metadata over the rows, and names a field that is past the limits', async () => {
    const rows = [1, 2].map((page) => ({ of: 'p', text: `Page ${page}.`, page, year: 2024, note: 'n'.repeat(2000) }));
    const { document, leftOut } = await contentOf(rows, { parent: 'of', metadata: ['page', 'year', 'note', 'none'] });
    expect([document.metadata, leftOut]).toEqual([{ page: ['1', '2'], year: 2024 }, ['note']]);
  });

  it('has no document for markup without words', async () => {
    expect(await contentOf([{ text: '<p></p>' }], {})).toBeUndefined();
  });
});

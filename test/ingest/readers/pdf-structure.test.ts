import { describe, expect, it } from 'vitest';
import { replaceRadicals } from '../../../src/ingest/readers/pdf/radicals.js';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { collectionWith, openLibrary } from '../../support/library.js';
import { linesAt, pdfOf } from '../../support/pdf.js';

const read = (pages, options?) => readFile('a.pdf', pdfOf(pages, options));
const headingsOf = async (pages, options?) => (await read(pages, options)).text.match(/^#.*/gm);
const PROSE = ['The tenant keeps the workshop clean and tidy, and tells the', 'landlord of any damage at once.'];
const prose = (y) => linesAt(y, PROSE);
const large = (text, y, size = 18) => ({ text, y, size, font: 'bold' });

describe('a form', () => {
  const field = (entries, rect = '200 595 400 612') =>
    `<</Subtype/Widget/T(${entries.length})/Rect[${rect}]${entries}>>`;
  const textOf = async (lines, ...annotations) => (await read([lines], { annotations })).text;

  it.each([
    ['/FT/Tx/V(Oak\\rLane)', 'Street | Oak Lane'],
    ['/FT/Ch/Opt[[(o)(Oak Lane)][(e)(Elm Road)]]/V(e)', 'Street | Elm Road'],
    ['/Subtype/FreeText/Contents(Oak Lane)', 'Street | Oak Lane'],
    ['/FT/Tx', 'Street'],
    ['/FT/Tx/F 2/V(hidden)', 'Street'],
    ['/FT/Tx/Ff 8192/V(password)', 'Street'],
  ])('shows %s as %s', async (entries, text) => {
    expect(await textOf([{ text: 'Street', y: 600 }], field(entries))).toBe(text);
  });

  it('puts a value after the label above it, and a tick before the label beside it', async () => {
    const lines = [
      { text: 'Remarks:', y: 700 },
      ...['Pets', 'Smoking'].map((text, n) => ({ text, x: 90, y: 600 - 30 * n })),
    ];
    const box = (value, y) => field(`/FT/Btn/V/${value}/AP<</N<</Yes 0/Off 0>>>>`, `72 ${y - 2} 82 ${y + 8}`);
    expect(await textOf(lines, box('Off', 570), box('Yes', 600), field('/FT/Tx/V(None)', '72 640 400 685'))).toBe(
      'Remarks:\n\nNone\n\n☒ Pets\n\n☐ Smoking',
    );
  });
});

it.each([
  ['用\u2f3e在网\u2eda上查询\u2ed3期合同', '用户在网页上查询长期合同'],
  ['用\u2f3e在網\u2fb4上查詢\u2ed1期合同', '用戶在網頁上查詢長期合同'],
  ['江\u2f3e時代の\u2ea0家', '江戸時代の民家'],
  ['\u2e81\u2ef3', '厂龟'],
])('replaces the radicals in %s', (text, replaced) => {
  const runs = [...text].map((character) => ({ text: character }));
  replaceRadicals(runs);
  expect(runs.map((run) => run.text).join('')).toBe(replaced);
});

describe('a footnote', () => {
  const start = [
    'The yard is shared with the baker next door. Its gate is kept',
    'locked at night, and the only key to it is held all year by the',
  ];
  const notes = (x = 72) =>
    ['Sundays too.', 'Ask first.'].flatMap((text, n) => [
      { text: `${n + 1}`, x, y: 304 - 10 * n, size: 5 },
      { text, x: x + 6, y: 300 - 10 * n, size: 8 },
    ]);

  it.each(['landlord', 'Landlord'])('stays on its page, before a sentence that goes on with "%s"', async (word) => {
    const { text, pages } = await read([[...linesAt(400, start), ...notes()], linesAt(600, [`${word} in person.`])]);
    expect(text).toBe(
      `The yard is shared with the baker next door.\n\nSundays too.\n\nAsk first.\n\nIts gate is kept ${start[1]} ${word} in person.`,
    );
    expect(text.slice(pages[1])).toBe(`${word} in person.`);
  });

  it('comes after a paragraph that goes on in the next column', async () => {
    const { text } = await read([[...linesAt(400, start), ...notes(), { text: 'landlord.', x: 380, y: 600 }]]);
    expect(text).toBe(`${start.join(' ')} landlord.\n\nSundays too.\n\nAsk first.`);
  });
});

describe('a heading', () => {
  it('takes its level from the bookmark that points to it, whatever its type or label', async () => {
    const pages = [
      [
        large('1 Rent', 700),
        ...prose(670),
        large('Scope', 600, 14),
        ...prose(570),
        large('Extras', 500, 14),
        ...prose(470),
      ],
      [large('Appendix A Scope', 700, 14), ...prose(670), { text: 'Plain title', y: 600 }, ...prose(570)],
      [large('Who to call', 500, 14), ...prose(470), { text: 'Column Head', y: 400, font: 'bold' }, ...prose(370)],
    ];
    const outline = [
      { title: 'Rent', page: 0, items: [{ title: 'Scope', page: 0, top: 615 }] },
      {
        title: 'A Scope',
        page: 1,
        items: [
          { title: 'Plain title', page: 1 },
          { title: 'Contacts', page: 2, top: 520 },
        ],
      },
    ];
    expect(await headingsOf(pages, { outline })).toEqual([
      '# 1 Rent',
      '## Scope',
      '## Extras',
      '# Appendix A Scope',
      '## Plain title',
      '## Who to call',
    ]);
  });

  it.each([['Kapitel 2'], ['CHAPTER', 'TWO']])('is joined to the label above it: %s', async (...label) => {
    const lines = label.map((text, n) => large(text, 640 - 40 * n, 14));
    expect(await headingsOf([prose(600), [...lines, large('Repairs', 540), ...prose(500)]])).toEqual([
      `# ${label.join(' ')} Repairs`,
    ]);
  });

  it('is not the name of an author', async () => {
    const cover = [large('House Rules', 600, 24), large('The Caretaker', 500, 14)];
    expect(await headingsOf([[...cover, ...prose(400)]], { author: 'The Caretaker' })).toEqual(['# House Rules']);
    const book = [[cover[0]], [...cover, ...prose(400)], ...Array.from({ length: 8 }, (_, n) => prose(600 - 20 * n))];
    expect(await headingsOf(book)).toEqual(['# House Rules']);
  });
});

it.each([
  ['Programming ASP.NET', 'Programming ASP.NET'],
  ['Selling on Amazon.com', 'Selling on Amazon.com'],
  ['final draft.indd', 'Rules'],
])('titles a file that declares "%s" as "%s"', async (title, taken) => {
  expect((await read([[large('Rules', 700), ...prose(600)]], { title })).title).toBe(taken);
});

describe('a printed page number', () => {
  const bodies = ['Rent is due.', 'The yard is shared.', 'Signs need consent.', 'Keys are returned.', 'Pets stay out.'];
  const numbered = (...numbers) =>
    bodies.map((text, n) => [
      { text, y: 600 },
      { text: numbers[n] ?? '', y: 40 },
    ]);

  it('comes from the labels that the file declares, and stands beside the sheet in a passage', async () => {
    const content = await read(numbered(), { catalog: '/PageLabels<</Nums[0<</S/r>>2<</S/D/St 3>>3<</S/D/P(A-)>>]>>' });
    const collection = await collectionWith(await openLibrary(), [{ id: 'a', ...content }]);
    const first = async (query) => (await collection.passages({ query, document: 'a' })).passages[0];
    expect((await collection.get('a')).pageLabels).toEqual(['i', 'ii', '3', 'A-1', 'A-2']);
    expect(await first('yard')).toMatchObject({ page: 2, pageLabel: 'ii' });
    expect(await first('signs')).not.toHaveProperty('pageLabel');
  });

  it('comes from the pages themselves where the file declares none', async () => {
    expect((await read(numbered('', '1', '2', '', '4'))).pageLabels).toEqual(['', '1', '2', '3', '4']);
  });

  it('is not stored if it is the same as the sheet, or out of step with the pages', async () => {
    expect(await read(numbered('1', '2', '3', '4', '5'))).not.toHaveProperty('pageLabels');
    expect(await read(numbered('2024', '2024', '17', '2024', '90'))).not.toHaveProperty('pageLabels');
  });
});

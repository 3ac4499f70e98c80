import { expect, it } from 'vitest';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { linesAt, pdfOf } from '../../support/pdf.js';

const read = (pages, options?) => readFile('a.pdf', pdfOf(pages, options));
const textOf = async (...lines) => (await read([linesAt(600, lines)])).text;
const pageTexts = ({ text, pages }) => pages.map((start, n) => text.slice(start, pages[n + 1]).trim());
const PROSE = ['The tenant keeps the workshop clean and tidy, and tells the', 'landlord of any damage at once.'];

it('joins wrapped lines, and parts paragraphs at a gap', async () => {
  const { text } = await read([[...linesAt(600, PROSE), ...linesAt(560, ['Rent is due monthly.'])]]);
  expect(text).toBe(`${PROSE.join(' ')}\n\nRent is due monthly.`);
});

it('mends broken words and keeps real hyphens', async () => {
  expect(
    await textOf(
      'A party that has received a claim may ask for indemni-',
      'fication against any third-party claim, though a third-',
      'party may not, and the same holds for all the pre-',
      'Victorian buildings.',
    ),
  ).toBe(
    'A party that has received a claim may ask for indemnification against any third-party claim, though a ' +
      'third-party may not, and the same holds for all the pre-Victorian buildings.',
  );
});

it('keeps the hyphen of a common compound that occurs once', async () => {
  expect(
    await textOf('The register of all the tenants is read-', 'only, and each new tenant should be read-', 'ing it.'),
  ).toBe('The register of all the tenants is read-only, and each new tenant should be reading it.');
});

it('drops a header that sits close on the text', async () => {
  const bodies = ['Rent is due.', 'The yard is shared.', 'Signs need consent.'];
  expect(
    pageTexts(
      await read(bodies.map((text) => linesAt(720, ['Workshop Lease', text, 'It is so.', 'Agreed.', 'Yes.', 'Done.']))),
    ),
  ).toEqual(bodies.map((text) => expect.stringMatching(`^${text}`)));
});

it('spells out ligatures and puts accents on their letters', async () => {
  expect(await textOf('The ﬁnal r´esum´e was baﬄing.')).toBe('The final résumé was baffling.');
});

it('reads Japanese in a font that names a standard character map', async () => {
  const { text } = await read([
    linesAt(600, ['借主は毎月末日までに賃料を支払うものとし、敷', '金を預ける。'], { font: 'japanese' }),
  ]);
  expect(text).toBe('借主は毎月末日までに賃料を支払うものとし、敷金を預ける。');
});

const LEFT = [
  'Bees gather nectar from spring until',
  'the first frost, and they store it in',
  'combs that they build of wax and',
];
const RIGHT = [
  'seal when the honey has ripened, so',
  'that the colony can live on it through',
  'the cold months of the winter.',
];
const columns = [linesAt(600, LEFT), linesAt(600, RIGHT, { x: 320 })];

it.each([
  ['one after the other', columns.flat()],
  ['across the page', columns[0].flatMap((line, n) => [line, columns[1][n]])],
])('reads two columns that were drawn %s', async (_, lines) => {
  expect((await read([lines])).text.replace(/\s+/g, ' ')).toBe([...LEFT, ...RIGHT].join(' '));
});

it('finds headings by size, by number and in the outline, and code by its font', async () => {
  const page = [
    { text: 'House Rules', y: 650, size: 20 },
    { text: '2.1 Cleaning', y: 620, font: 'bold' },
    ...linesAt(600, PROSE),
    { text: 'eBooks', y: 560, font: 'bold' },
    ...linesAt(540, ['lend --days 14', 'return --all', 'renew title'], { font: 'fixed' }),
  ];
  expect(await read([page], { outline: [{ title: 'eBooks' }], title: 'Microsoft Word - rules.doc' })).toMatchObject({
    title: 'House Rules',
    text: `# House Rules\n\n## 2.1 Cleaning\n\n${PROSE.join(' ')}\n\n# eBooks\n\n\`\`\`\nlend --days 14\nreturn --all\nrenew title\n\`\`\``,
  });
});

it('drops running headers and page numbers, and says where each page starts', async () => {
  const bodies = ['Rent is due monthly.', 'The yard is shared.', '', 'Signs need consent.', 'Keys are returned.'];
  const pages = bodies.map((text, n) => [
    { text: n === 4 ? 'Appendix' : 'Workshop Lease', y: 750 },
    { text, y: 600 },
    { text: `Page ${n + 1} of 5`, y: 40 },
  ]);
  const content = await read(pages, { title: 'The Lease' });
  expect(pageTexts(content)).toEqual(bodies);
  expect(content.title).toBe('The Lease');
});

it('keeps body text that is alike on every page', async () => {
  const { text } = await read([1, 2, 3, 4].map((n) => [{ text: `Clause ${n} binds both of the parties.`, y: 720 }]));
  expect(text.match(/binds both/g)).toHaveLength(4);
});

it.each([
  ['通知期間は60日です。', 'japanese'],
  ['Срок уведомления равен 60 дням', 'japanese'],
  ['Η προθεσμια ειναι 60 ημερων', 'japanese'],
  ['$500', 'regular'],
  ['2024', 'regular'],
])('keeps %s at the top of a page, where it does not repeat', async (text, font) => {
  expect((await read([[{ text, font, y: 700 }, ...linesAt(600, PROSE)]])).text).toContain(text);
});

it('keeps Japanese sentences that differ only in a number', async () => {
  const pages = [10, 30, 60].map((days) => [
    { text: `期間は${days}日です。`, font: 'japanese', y: 700 },
    ...linesAt(600, PROSE),
  ]);
  expect((await read(pages)).text.match(/期間は/g)).toHaveLength(3);
});

it('keeps a sentence that stands where other pages have their header', async () => {
  const tops = ['Notice is 60 days.', 'Workshop Lease', 'Workshop Lease', 'Workshop Lease'];
  const { text } = await read(tops.map((top) => [{ text: top, y: 750 }, ...linesAt(600, PROSE)]));
  expect(text).toContain('Notice is 60 days.');
  expect(text).not.toContain('Workshop Lease');
});

it.each([[['- 1 -']], [['第1頁']], [['стр. 1']], [['17', '18']], [['i', 'ii']], [['Договор 2024', 'Договор 2024']]])(
  'drops the footers %j',
  async (footers) => {
    const pages = footers.map((text) => [...linesAt(600, PROSE), { text, font: 'japanese', y: 40 }]);
    expect(pageTexts(await read(pages))).toEqual(footers.map(() => PROSE.join(' ')));
  },
);

it('carries a paragraph and a broken word over the page', async () => {
  const content = await read([
    linesAt(200, ['Each party must give the other full indemni-']),
    linesAt(600, ['fication against all claims.']),
  ]);
  expect(content.text).toBe('Each party must give the other full indemnification against all claims.');
  expect(pageTexts(content)[1]).toBe('against all claims.');
});

it('drops a table of contents but keeps a price list', async () => {
  const { text } = await read([
    linesAt(600, ['Rent . . . . . . . . . . 1', 'Repairs . . . . . . . . 2']),
    linesAt(600, ['Parking space .......... 95']),
  ]);
  expect(text).toBe('Parking space … 95');
});

it('reports each page as it is read', async () => {
  const reports = [];
  await readFile('a.pdf', pdfOf([linesAt(600, PROSE), []]), undefined, (...report) => reports.push(report.join('/')));
  expect(reports).toEqual(['1/2', '2/2']);
});

it("takes a book's authors for no heading, and gives a heading back its underscores", async () => {
  const titlePage = [
    { text: 'The Manual', y: 600, size: 24 },
    { text: 'The Maintainers', y: 500, size: 16 },
  ];
  const entry = [{ text: 'rent due', y: 620, size: 14 }, ...linesAt(600, [...PROSE, 'Call rent_due to ask.'])];
  const { text } = await read([titlePage, entry, ...Array(8).fill([])]);
  expect(text.match(/^#.*/gm)).toEqual(['# The Manual', '### rent_due']);
});

it('keeps table cells apart', async () => {
  const { text } = await read([
    [
      { text: 'Water', y: 600 },
      { text: 'Tenant', x: 300, y: 600 },
    ],
  ]);
  expect(text).toBe('Water | Tenant');
});

const hash = `<${'ab'.repeat(32)}>`;
it.each([
  [/no text/, pdfOf([[], []])],
  [
    /encrypted/,
    pdfOf([linesAt(600, PROSE)], {
      trailer: `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${hash}/U${hash}>>`,
    }),
  ],
  [/damaged/, pdfOf([linesAt(600, PROSE)]).subarray(0, 200)],
])('names the cause %s', async (cause, bytes) => {
  await expect(readFile('a.pdf', bytes)).rejects.toMatchObject({
    code: 'unreadable_file',
    message: expect.stringMatching(cause),
  });
});

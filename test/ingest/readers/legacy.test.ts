import { strToU8, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { fixture } from '../../support/scans.js';

const PARAGRAPH = 'The café’s tenant pays 900 € a month for the workshop, as the terms say.';
const END = ['Deposit | 1800', 'Parking | free', 'Signed by both.', 'Heating is included.'];
const blocksOf = async (name, bytes = fixture(name)) => (await readFile(name, Buffer.from(bytes))).text.split('\n\n');

it('reads Word 97', async () => {
  const list = ['Арендатор платит вовремя.', '租金按月支付。'];
  expect(await blocksOf('lease.doc')).toEqual(['Workshop lease', PARAGRAPH, 'Rent', ...list, ...END]);
});

it('refuses Word 97 that is encrypted, older, cut short or linked in a circle', async () => {
  const changed = (change) => {
    const bytes = fixture('lease.doc');
    change(bytes, bytes.indexOf('eca5', 0, 'hex'));
    return readFile('a.doc', bytes);
  };
  await expect(changed((bytes, at) => bytes.writeUInt8(bytes[at + 11] | 1, at + 11))).rejects.toThrow(/encrypted/);
  await expect(changed((bytes, at) => bytes.writeUInt8(0xdc, at))).rejects.toThrow(/Word 95/);
  await expect(readFile('a.doc', fixture('lease.doc').subarray(0, 6000))).rejects.toThrow(/damaged/);
  const sector = (bytes, field) => 512 * (bytes.readInt32LE(field) + 1);
  const loopChain = (bytes) => bytes.writeInt32LE(bytes.readInt32LE(48), sector(bytes, 76) + 4 * bytes.readInt32LE(48));
  await expect(changed(loopChain)).rejects.toThrow(/circle/);
  await expect(changed((bytes) => bytes.writeInt32LE(1, sector(bytes, 48) + 128 + 68))).rejects.toThrow(/circle/);
});

it('reads the other things that are saved as .doc', async () => {
  for (const file of ['<html><p>Rent is due.</p></html>', 'Rent is due.', '{\\rtf1 Rent is due.}']) {
    expect(await blocksOf('a.doc', file)).toEqual(['Rent is due.']);
  }
});

it('reads RTF', async () => {
  const list = ['1. Арендатор платит вовремя.', '2. 租金按月支付。'];
  expect(await blocksOf('lease.rtf')).toEqual(['# Workshop lease', PARAGRAPH, '## Rent', ...list, ...END]);
});

it("reads RTF in its fonts' code pages, without what the page does not show", async () => {
  const rtf = String.raw`{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 MS;}}
    {\header Draft}{\pict 00ff}\pard\outlinelevel1 Caf\'e9\par\pard{\f1\'c4\'e0} {\f2\'93\'fa\'96\'7b}{\v hidden}{\deleted gone}\par
    {\shp{\*\shpinst{\sp{\sn a}{\sv b}}{\shptxt In a box\par}}{\shprslt In a box}}From TextEdit\
Last}`;
  expect(await blocksOf('a.rtf', rtf)).toEqual(['## Café', 'Да 日本', 'In a box', 'From TextEdit', 'Last']);
});

it('refuses RTF that is cut short or nested too deeply', async () => {
  const nested = (depth) => `{\\rtf1 ${'{'.repeat(depth - 1)}Rent${'}'.repeat(depth)}`;
  expect(await blocksOf('a.rtf', nested(512))).toEqual(['Rent']);
  await expect(blocksOf('a.rtf', nested(513))).rejects.toThrow(/nesting/);
  await expect(blocksOf('a.rtf', '{\\rtf1 Rent')).rejects.toThrow(/damaged/);
});

function epubOf(more = {}) {
  const files = {
    mimetype: 'application/epub+zip',
    'META-INF/container.xml': '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
    'book/a.opf': `<opf:package><opf:metadata><dc:title>Leases</dc:title></opf:metadata><opf:manifest>
      <opf:item id="b" href="b.xhtml"/><opf:item id="z" href="text/z%20z.html"/><opf:item id="c" href="c.xhtml"/></opf:manifest>
      <opf:spine><opf:itemref idref="z"/><opf:itemref idref="b"/><opf:itemref idref="c"/></opf:spine></opf:package>`,
    'book/b.xhtml':
      '<html><head><title/></head><body><p>Rent<span epub:type="pagebreak">7</span> is due.</p></body></html>',
    'book/text/z z.html': '<html><head><title>Z</title></head><body><h1>Café</h1><nav>Contents</nav></body></html>',
    ...more,
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
}

it("reads an EPUB in its spine's order, and names a missing chapter", async () => {
  expect(await readFile('a.epub', epubOf())).toMatchObject({
    title: 'Leases',
    text: '# Café\n\nRent is due.',
    leftOut: [{ part: 'chapter c.xhtml' }],
  });
});

it('refuses an EPUB whose chapters are encrypted, but not one whose fonts are', async () => {
  const locking = (path) => epubOf({ 'META-INF/encryption.xml': `<e><enc:CipherReference URI="${path}"/></e>` });
  await expect(readFile('a.epub', locking('book/b.xhtml'))).rejects.toThrow(/DRM/);
  expect((await readFile('a.epub', locking('book/font.otf'))).title).toBe('Leases');
});

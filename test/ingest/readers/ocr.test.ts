import sharp from 'sharp';
import { beforeAll, expect, it } from 'vitest';
import { contentOf, PAGE_END, paragraph } from '../../../src/ingest/readers/layout.js';
import { blocksOfScans } from '../../../src/ingest/readers/ocr/blocks.js';
import { mayHoldText } from '../../../src/ingest/readers/ocr/image.js';
import { modelFilesOf } from '../../../src/ingest/readers/ocr/languages.js';
import { DEFERRED_OCR, OcrNeeded } from '../../../src/ingest/readers/ocr/ocr.js';
import { Tesseract } from '../../../src/ingest/readers/ocr/tesseract.js';
import { summarise } from '../../../src/ingest/readers/omissions.js';
import { withScannedPages } from '../../../src/ingest/readers/pdf/scans.js';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { linesAt, pdfOf } from '../../support/pdf.js';
import { fixture, photograph, scannedPage, scannedText } from '../../support/scans.js';

let tesseract;
beforeAll(async () => {
  tesseract = await Tesseract.load('eng');
});
const read = (bytes, ocr = { recognise: async (image) => tesseract.recognise(image) }) =>
  readFile('a', bytes, undefined, undefined, ocr);
const flat = (text) => text.replace(/\s+/g, ' ').trim();
const pagesOf = ({ text, pages }) => pages.map((start, n) => flat(text.slice(start, pages[n + 1])));

it('reads JPEG, CCITT, JBIG2 and JPEG 2000 pages, turned any way, beside typed text', async () => {
  const progress = [];
  const ocr = {
    recognise: async (image) => tesseract.recognise(image),
    onPage: (...at) => progress.push(at.join('/')),
  };
  const content = await read(fixture('scans.pdf'), ocr);
  const scanned = ['boiler', 'garden', 'windows', 'chimney'].map(scannedText);
  expect(pagesOf(content)).toEqual([
    'This cover letter was typed and needs no scanning.',
    `Exhibit ACME-000124 ${scanned[0]}`,
    ...scanned.slice(1),
    '',
  ]);
  expect(content.ocr.map((span) => flat(content.text.slice(...span)))).toEqual([scanned.join(' ')]);
  expect(content.leftOut).toBeUndefined();
  expect(progress).toEqual(['1/4', '2/4', '3/4', '4/4']);
});

it('names the scanned pages when OCR is off', async () => {
  const { ocr, leftOut } = await readFile('a.pdf', fixture('scans.pdf'));
  expect({ ocr, leftOut }).toEqual({
    leftOut: [{ part: 'pages 2 to 5', reason: expect.stringMatching(/OCR is off/) }],
  });
  await expect(readFile('a.tif', fixture('fax.tif'))).rejects.toThrow(/no text.*OCR is off/);
});

it('asks for OCR only where there is a scan', async () => {
  await expect(read(fixture('scans.pdf'), DEFERRED_OCR)).rejects.toThrow(OcrNeeded);
  const typed = await read(pdfOf([linesAt(700, ['Rent is due.']), []]), DEFERRED_OCR);
  expect(typed).toMatchObject({ text: 'Rent is due.', pages: [0, 12] });
});

it('cuts a paragraph that runs over a scanned page', async () => {
  const layout = { blocks: [paragraph(`Begun${PAGE_END.repeat(5)}ended${PAGE_END}`)], isPaged: true };
  const recognise = async () => ({ paragraphs: [[{ text: 'Scanned.', size: 10 }]] });
  const content = contentOf(await withScannedPages(layout, fixture('scans.pdf'), { recognise }));
  expect(pagesOf(content)).toEqual(['Begun', 'Scanned.', 'Scanned.', 'Scanned.', 'Scanned.', 'ended']);
});

it('reads each page of a TIFF', async () => {
  expect(pagesOf(await read(fixture('fax.tif')))).toEqual([scannedText('cellar'), '', scannedText('stairs')]);
});

it('keeps the other pages of a TIFF when one cannot be decoded', async () => {
  const bytes = fixture('fax.tif');
  // The last page's Compression tag, set to a scheme that does not exist.
  bytes.writeUInt16LE(999, bytes.lastIndexOf('030103000100000004', -1, 'hex') + 8);
  const content = await read(bytes);
  expect(flat(content.text)).toBe(scannedText('cellar'));
  expect(content.leftOut).toMatchObject([{ part: 'page 3', reason: expect.stringMatching(/damaged/) }]);
});

it.each([
  ['a skewed JPEG', () => scannedPage().rotate(3, { background: 'white' }).jpeg()],
  ['a photograph that EXIF turns', () => scannedPage().rotate(-90).jpeg().withMetadata({ orientation: 6 })],
  ['a 16-bit PNG', () => scannedPage().toColourspace('grey16').png()],
  ['a transparent WebP', () => scannedPage().unflatten().webp({ lossless: true })],
  ['light type on dark ground', () => scannedPage().negate().gif()],
])('reads %s', async (_, image) => {
  const bytes = await image().toBuffer();
  expect(await mayHoldText(bytes)).toBe(true);
  expect(flat((await read(bytes)).text)).toBe(scannedText('cellar'));
});

it('tells icons and photographs from scans', async () => {
  const shrunk = (width) => scannedPage().resize(width).png().toBuffer();
  const images = await Promise.all([photograph().toBuffer(), shrunk(479), shrunk(480)]);
  expect(await Promise.all(images.map(mayHoldText))).toEqual([false, false, true]);
  await expect(read(images[0])).rejects.toThrow(/no text.*picture/);
});

it('refuses a broken image, and one with too many pixels before decoding it', async () => {
  const jpeg = await scannedPage().jpeg().toBuffer();
  await expect(read(jpeg.subarray(0, 100))).rejects.toMatchObject({ code: 'unreadable_file' });
  const huge = await sharp({ create: { width: 8, height: 8, channels: 3, background: 'red' } })
    .jpeg()
    .toBuffer();
  huge.writeUInt32BE(20_000 * 65_536 + 10_001, huge.indexOf('ffc0', 0, 'hex') + 5);
  await expect(read(huge)).rejects.toThrow(/200 megapixels/);
});

it('finds headings, and drops running headers and page numbers', () => {
  const line = (text, size = 10) => [{ text, size }];
  const pageOf = (n) => ({
    paragraphs: [line('Acme lease'), line('Rent', 13), line('Not large', 12), line(`Clause ${n} holds.`), line(`${n}`)],
  });
  const [first, second] = blocksOfScans([1, 2, 3].map(pageOf));
  expect(first[0].text).toBe('Acme lease');
  expect(second.map(({ kind, text }) => `${kind} ${text}`)).toEqual([
    'heading Rent',
    'paragraph Not large',
    'paragraph Clause 2 holds.',
  ]);
});

it('keeps the list of what is left out short', () => {
  const pages = (step, length) =>
    Array.from({ length }, (_, n) => ({ part: `page ${1 + n * step}`, reason: 'Blurred.' }));
  expect(summarise(pages(1, 300))).toEqual([{ part: 'pages 1 to 300', reason: 'Blurred.' }]);
  expect(summarise(pages(2, 50))).toEqual(pages(2, 50));
  expect(summarise(pages(2, 51)).slice(49)).toEqual([{ part: '2 more parts', reason: 'Blurred.' }]);
});

it('says how to get a language that is missing', () => {
  expect(() => modelFilesOf('eng+xyz')).toThrow('npm install @tesseract.js-data/xyz');
});

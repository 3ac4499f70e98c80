// Usage: tsx bench/ocr.ts FOLDER. Scans a dozen pages of the folder's PDFs in simulation, and reads them by OCR.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { getDocumentProxy } from 'unpdf';
import type { GreyImage } from '../src/ingest/readers/ocr/ocr.js';
import { Tesseract } from '../src/ingest/readers/ocr/tesseract.js';
import { PdfRenderer } from '../src/ingest/readers/pdf/renderer.js';
import { readFile } from '../src/ingest/readers/read-file.js';

const PAGES = {
  'r-intro-ligatures.pdf': [10, 20, 40, 60, 80],
  'gnutls-manual.pdf': [15, 30, 45, 120],
  'rcpp-two-column-paper.pdf': [1, 2, 3],
};
const DPI = 200;
const SKEWS_IN_DEGREES = [0.5, -1, 1.5, -0.7];
/** The standard deviation, in grey levels. */
const NOISE = 12;

let seed = 1;
const uniform = (): number => {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
};
const gaussian = (): number => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());

async function scanOf({ pixels, width, height }: GreyImage, degrees: number): Promise<Buffer> {
  const { data, info } = await sharp(pixels, { raw: { width, height, channels: 1 } })
    .rotate(degrees, { background: 'white' })
    .toColourspace('b-w')
    .raw()
    .toBuffer({ resolveWithObject: true });
  const noisy = Uint8ClampedArray.from(data, (level) => 20 + 0.85 * level + NOISE * gaussian());
  return sharp(noisy, { raw: info }).jpeg({ quality: 75 }).toBuffer();
}

/** Words broken at a line's end are joined, and case and punctuation do not count, as in a search. */
const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKC')
    .replace(/(?<=\p{L})-\n(?=\p{Ll})/gu, '')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** How many of the true words were read, each occurrence once. */
function countFound(truth: string[], read: string[]): number {
  const left = new Map<string, number>();
  for (const word of read) left.set(word, (left.get(word) ?? 0) + 1);
  return truth.filter((word) => (left.get(word) ?? 0) > 0 && left.set(word, (left.get(word) ?? 0) - 1)).length;
}

const tesseract = await Tesseract.load('eng');
const ocr = { recognise: async (image: GreyImage) => tesseract.recognise(image) };
const rows: { page: string; words: number; read: number; found: number; cpuSeconds: number }[] = [];
for (const [name, numbers] of Object.entries(PAGES)) {
  const bytes = readFileSync(join(process.argv[2], name));
  const [renderer, pdf] = [
    await PdfRenderer.open(bytes),
    await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }),
  ];
  for (const number of numbers) {
    const { items }: { items: { str?: string; hasEOL?: boolean }[] } = await (
      await pdf.getPage(number)
    ).getTextContent();
    const truth = wordsOf(items.map(({ str = '', hasEOL }) => (hasEOL ? `${str}\n` : str)).join(''));
    const page = renderer.render(number - 1, { dpi: DPI, withText: true }) as GreyImage;
    const scan = await scanOf(page, SKEWS_IN_DEGREES[rows.length % SKEWS_IN_DEGREES.length]);
    const before = process.cpuUsage();
    const read = wordsOf((await readFile('scan.jpg', scan, undefined, undefined, ocr)).text);
    const { user, system } = process.cpuUsage(before);
    const counts = { words: truth.length, read: read.length, found: countFound(truth, read) };
    rows.push({ page: `${name} ${number}`, ...counts, cpuSeconds: Math.round((user + system) / 1e4) / 100 });
  }
  renderer.close();
}
const sum = (column: 'words' | 'read' | 'found' | 'cpuSeconds'): number =>
  rows.reduce((total, row) => total + row[column], 0);
console.table(rows);
console.log(`word accuracy: ${((100 * sum('found')) / sum('words')).toFixed(1)}% of ${sum('words')} (target 97%)`);
console.log(`precision: ${((100 * sum('found')) / sum('read')).toFixed(1)}%`);
console.log(`pages a CPU-second: ${(rows.length / sum('cpuSeconds')).toFixed(2)}`);

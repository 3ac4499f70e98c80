import { asBuffer } from '../../../infra/backend.js';
import { type Block, type Layout, PAGE_END, paragraph } from '../layout.js';
import { blocksOfScans, leftOutPage } from '../ocr/blocks.js';
import type { Ocr, OcrPage } from '../ocr/ocr.js';
import { looksBlank, looksPrinted } from '../ocr/print.js';
import type { PageMakeUp, PdfRenderer } from './renderer.js';

/** A scan may bear this much real text: a Bates number, a court's header, a signing service's stamp. */
const LONGEST_STAMP = 500;
const LEAST_IMAGE_SHARE = { beside: 0.3, alone: 0.02 };
/** Some printer drivers draw each letter as a shape. */
const FEWEST_OUTLINES = 20;

const OCR_DPI = 300;

const UNDRAWABLE: OcrPage = { problem: 'It has no text, and cannot be drawn for OCR. Save the file again.' };

function mayBeScan({ characters, imageShare, paths, hasTextLayer }: PageMakeUp): boolean {
  if (characters === 0) return imageShare >= LEAST_IMAGE_SHARE.alone || paths >= FEWEST_OUTLINES;
  return !hasTextLayer && characters <= LONGEST_STAMP && imageShare >= LEAST_IMAGE_SHARE.beside;
}

/** Undefined where the page has nothing to add to its own text. */
async function readScan(renderer: PdfRenderer, index: number, ownText: string, ocr: Ocr): Promise<OcrPage | undefined> {
  // The page's own text has been read already.
  const image = renderer.render(index, { dpi: OCR_DPI, withText: false });
  if (!image) return ownText ? undefined : UNDRAWABLE;
  if (ownText ? !looksPrinted(image) : looksBlank(image)) return undefined;
  const scan = await ocr.recognise(image);
  if (!ownText || 'problem' in scan) return scan;
  // Some programs put the text of their own OCR under the image.
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const known = new Set(wordsOf(ownText));
  const isNew = (words: string[]): boolean => words.filter((word) => known.has(word)).length < 0.8 * words.length;
  const paragraphs = scan.paragraphs.filter((lines) => isNew(lines.flatMap(({ text }) => wordsOf(text))));
  return paragraphs.length > 0 ? { paragraphs } : undefined;
}

/** Puts blocks at the end of their pages. A paragraph that runs on over such a page's end is cut there. */
function withBlocksAdded(blocks: Block[], added: Map<number, Block[]>): Block[] {
  let page = 0;
  return blocks.flatMap((block) => {
    const [first, ...rest] = block.text.split(PAGE_END);
    const pieces = [{ ...block, text: first }];
    for (const text of rest) {
      const scanned = added.get(page++);
      if (scanned?.length) pieces.push(...scanned, paragraph(PAGE_END), { ...block, text });
      else pieces[pieces.length - 1].text += PAGE_END + text;
    }
    return pieces;
  });
}

/** Adds the text of a PDF's scanned pages to the layout of its own text, and names those that gave none. */
export async function withScannedPages(layout: Layout, bytes: Uint8Array, ocr: Ocr): Promise<Layout> {
  const pages = layout.blocks.map(({ text }) => text).join(' ');
  const texts = pages.split(PAGE_END).map((text) => text.trim());
  // An image's dictionary is never compressed, so this spares most text files the renderer.
  const longest = asBuffer(bytes).includes('/Image') ? LONGEST_STAMP : 0;
  const sparse = texts.slice(0, -1).flatMap((text, index) => (text.length <= longest ? [index] : []));
  if (sparse.length === 0) return layout;
  const renderer = await (await import('./renderer.js')).PdfRenderer.open(bytes);
  const scans = new Map<number, OcrPage>();
  try {
    const candidates = sparse.filter((index) => {
      const makeUp = renderer.makeUpOf(index);
      return !makeUp || mayBeScan(makeUp);
    });
    for (const [done, index] of candidates.entries()) {
      const scan = await readScan(renderer, index, texts[index], ocr);
      if (scan) scans.set(index, scan);
      ocr.onPage?.(done + 1, candidates.length);
    }
  } finally {
    renderer.close();
  }
  const scanned = blocksOfScans([...scans.values()]);
  const added = new Map([...scans.keys()].map((index, n) => [index, scanned[n]]));
  const leftOut = [...scans].flatMap(([index, scan]) => leftOutPage(scan, index + 1));
  return { ...layout, blocks: withBlocksAdded(layout.blocks, added), leftOut };
}

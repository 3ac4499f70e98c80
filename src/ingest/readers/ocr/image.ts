import sharp, { type Sharp } from 'sharp';
import { LIMITS } from '../../../core/limits.js';
import { type Layout, PAGE_END, paragraph } from '../layout.js';
import { refusalFor, tooManyPixels } from '../refusals.js';
import { blocksOfScans, leftOutPage } from './blocks.js';
import { type GreyImage, MOST_OCR_PIXELS, type Ocr, type OcrPage } from './ocr.js';
import { looksBlank, looksPrinted, SAMPLED_SIDE } from './print.js';

/** Icons, buttons and logos have a longer side below this, or a shorter side below a third of it. */
const SMALLEST_PAGE_SIDE = 480;
/** Screenshots have small type, which OCR reads better at up to twice the size. */
const ENLARGED_SIDE = 2000;
const SAMPLE_SECONDS = 10;

// Each image is read once, and the cache would count against the memory cap.
sharp.cache(false);

type Source = Uint8Array | string;

/** Scanners write files that decoders warn about, so only errors count. `sizeOf` checks the pixel limit. */
const open = (source: Source, page = 0): Sharp =>
  sharp(source, { page, autoOrient: true, failOn: 'error', limitInputPixels: false });

async function sizeOf(image: Sharp): Promise<{ width: number; height: number; pages: number }> {
  const { autoOrient, format, pages = 1 } = await image.metadata();
  if (autoOrient.width * autoOrient.height > LIMITS.imagePixels) throw tooManyPixels();
  // The frames of an animation are no pages.
  return { ...autoOrient, pages: format === 'tiff' ? pages : 1 };
}

async function greyOf(image: Sharp, width: number, height: number): Promise<GreyImage> {
  const { data, info } = await image
    .flatten({ background: 'white' })
    .resize(Math.ceil(width), Math.ceil(height), { fit: 'fill' })
    .toColourspace('b-w')
    .raw({ depth: 'uchar' })
    .toBuffer({ resolveWithObject: true });
  return { pixels: data, width: info.width, height: info.height };
}

/** Tells a scan or a screenshot from an icon or a photograph, without OCR. `source` is the bytes or a path. */
export async function mayHoldText(source: Source): Promise<boolean> {
  const { width, height, pages } = await sizeOf(open(source));
  if (pages > 1) return true;
  if (Math.max(width, height) < SMALLEST_PAGE_SIDE || Math.min(width, height) < SMALLEST_PAGE_SIDE / 3) return false;
  const scale = Math.min(1, SAMPLED_SIDE / Math.max(width, height));
  const sample = await greyOf(open(source).timeout({ seconds: SAMPLE_SECONDS }), width * scale, height * scale);
  return looksPrinted(sample);
}

async function pageOf(bytes: Uint8Array, page: number): Promise<GreyImage> {
  const image = open(bytes, page);
  const { width, height } = await sizeOf(image);
  const enlargement = Math.min(2, Math.max(1, ENLARGED_SIDE / Math.max(width, height)));
  const scale = Math.min(enlargement, Math.sqrt(MOST_OCR_PIXELS / (width * height)));
  return greyOf(image, width * scale, height * scale);
}

export async function readImage(bytes: Uint8Array, { ocr }: { ocr: Ocr }): Promise<Layout> {
  const { pages } = await sizeOf(open(bytes));
  const scans: OcrPage[] = [];
  const leftOut: Layout['leftOut'] = [];
  for (let page = 0; page < pages; page++) {
    const scan = await pageOf(bytes, page).then(
      (image) => (looksBlank(image) ? undefined : ocr.recognise(image)),
      (error) => (pages > 1 ? { problem: refusalFor(error).message } : Promise.reject(error)),
    );
    scans.push(scan ?? { paragraphs: [] });
    if (scan) leftOut.push(...leftOutPage(scan, page + 1));
    ocr.onPage?.(page + 1, pages);
  }
  const blocks = blocksOfScans(scans).flatMap((page) => (pages > 1 ? [...page, paragraph(PAGE_END)] : page));
  return { blocks, leftOut, isPaged: pages > 1 };
}

import type { PageListener } from '../layout.js';

/** One byte for each pixel, row by row, from 0 for black to 255 for white. */
export interface GreyImage {
  pixels: Uint8Array;
  width: number;
  height: number;
}

/** `size` is the height of the type, in pixels. */
export interface OcrLine {
  text: string;
  size: number;
}

/** A page's paragraphs in reading order, or why it could not be read. */
export type OcrPage = { paragraphs: OcrLine[][] } | { problem: string };

/** What a reader needs to read scans. */
export interface Ocr {
  recognise(image: GreyImage): Promise<OcrPage>;
  /** Called after each scanned page, whether or not it held text. */
  onPage?: PageListener;
}

/** Ends a quick reading at the first scan, so that the file can be handed to a job that has time for it. */
export class OcrNeeded extends Error {}

export const DEFERRED_OCR: Ocr = { recognise: () => Promise.reject(new OcrNeeded()) };

export const NO_OCR: Ocr = { recognise: async () => ({ problem: 'It is a scan, and OCR is off. Set --ocr on.' }) };

/** Larger pages are scaled down to this many pixels, which is A3 at 300 dpi. */
export const MOST_OCR_PIXELS = 17_500_000;

export const NO_TEXT_FOUND = 'It is a picture in which no text was found.';

import { readFileSync } from 'node:fs';
import sharp from 'sharp';

export const fixture = (name) => readFileSync(`test/ingest/readers/files/${name}`);

/** The text of each scanned page in the fixtures. */
export const scannedText = (word) =>
  `The tenant shall keep the ${word} in good repair and shall pay the rent on the first day of each month. The landlord may enter after giving written notice.`;

/** A scan of the text about the cellar. */
export const scannedPage = () => sharp(fixture('fax.tif'));

/** Smooth shapes with no text, as in a photograph. */
export function photograph(side = 800) {
  const pixels = Uint8Array.from({ length: side * side }, (_, n) => {
    const [x, y] = [n % side, n / side];
    return 128 + 70 * Math.sin(x / 9 + Math.cos(y / 31)) + 50 * Math.cos(y / 7);
  });
  return sharp(pixels, { raw: { width: side, height: side, channels: 1 } }).jpeg();
}

/** Rows of strokes that pass for print, and spell nothing. */
export function hatching() {
  const pixels = Uint8Array.from({ length: 600 * 600 }, (_, n) => ((n + Math.floor(n / 600)) % 12 < 2 ? 0 : 255));
  return sharp(pixels, { raw: { width: 600, height: 600, channels: 1 } }).png();
}

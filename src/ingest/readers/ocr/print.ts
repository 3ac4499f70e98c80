import type { GreyImage } from './ocr.js';

/** Pixels are sampled so that the longer side has about this many, at which body text is still made of strokes. */
export const SAMPLED_SIDE = 1200;
const TILE = 32;
/** Grey levels from a tile's median: within the first is paper, and beyond the second is ink. */
const PAPER = 20;
const INK = 48;
const FEWEST_PRINTED_TILES = 4;
/** Of the tiles that have any ink. A photograph has a few that pass for print, among many that do not. */
const LEAST_PRINTED_SHARE = 0.2;

function kindOfTile(tile: Uint8Array): 'blank' | 'print' | 'picture' {
  const median = tile.toSorted()[tile.length / 2];
  let [paper, ink, strokes] = [0, 0, 0];
  for (let n = 0; n < tile.length; n++) {
    const distance = Math.abs(tile[n] - median);
    if (distance <= PAPER) paper++;
    if (distance <= INK) continue;
    ink++;
    if (n % TILE > 0 && Math.abs(tile[n - 1] - median) <= INK) strokes++;
  }
  if (ink < TILE / 2) return 'blank';
  return paper > tile.length / 2 && ink > (tile.length - paper) / 2 && strokes >= 0.75 * TILE ? 'print' : 'picture';
}

function countTiles({ pixels, width, height }: GreyImage): Record<ReturnType<typeof kindOfTile>, number> {
  const step = Math.max(1, Math.round(Math.max(width, height) / SAMPLED_SIDE));
  const side = TILE * step;
  const counts = { blank: 0, print: 0, picture: 0 };
  const tile = new Uint8Array(TILE * TILE);
  for (let top = 0; top + side <= height; top += side) {
    for (let left = 0; left + side <= width; left += side) {
      for (let n = 0; n < tile.length; n++) {
        tile[n] = pixels[(top + step * Math.floor(n / TILE)) * width + left + step * (n % TILE)];
      }
      counts[kindOfTile(tile)]++;
    }
  }
  return counts;
}

/** Whether an image has strokes on plain ground, as print does. It costs milliseconds, where OCR costs seconds. */
export function looksPrinted(image: GreyImage): boolean {
  const { print, picture } = countTiles(image);
  return print >= FEWEST_PRINTED_TILES && print >= LEAST_PRINTED_SHARE * (print + picture);
}

export function looksBlank(image: GreyImage): boolean {
  const { print, picture } = countTiles(image);
  return print + picture === 0;
}

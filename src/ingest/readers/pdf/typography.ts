import { type Row, type Run, textOf } from './rows.js';
import { commonest } from './tally.js';

/** How a document sets its running text, against which headings, code and paragraph breaks stand out. */
export interface Typography {
  size: number;
  font: string;
  /** The distance between baselines, in multiples of the size. */
  leading: number;
  codeFonts: Set<string>;
}

/** Fonts seldom declare a fixed pitch, so it is measured: in such a font every character is as wide as the next. */
function fixedPitchFonts(runs: Run[]): string[] {
  const pitches = new Map<string, number[]>();
  for (const { text, left, right, size, font } of runs) {
    if (!/^[!-~]{3,}( [!-~]+)*$/.test(text.slice(0, 200))) continue;
    if (!pitches.has(font)) pitches.set(font, []);
    pitches.get(font)?.push((right - left) / text.length / size);
  }
  return [...pitches].flatMap(([font, values]) => {
    const median = values.sort((a, b) => a - b)[values.length >> 1];
    const even = values.filter((pitch) => Math.abs(pitch - median) < 0.004 * median);
    return values.length > 2 && even.length > 0.7 * values.length ? [font] : [];
  });
}

export function typographyOf(runs: Run[], rows: Row[]): Typography {
  const length = (row: Row): number => textOf(row).length;
  const size = commonest(
    rows.map((row) => row.size),
    rows.map(length),
  );
  const font = commonest(
    runs.map((run) => run.font),
    runs.map((run) => run.text.length),
  );
  const steps = rows.slice(1).flatMap((row, n) => {
    const step = Math.round(((rows[n].y - row.y) / size) * 20) / 20;
    // Only a line that breaks off in mid-sentence shows the leading; the others may end a paragraph.
    const isWrapped = length(rows[n]) > 30 && /[\p{L},-]$/u.test(textOf(rows[n]).slice(-1));
    return isWrapped && row.size === size && step > 0.8 && step < 3 ? [step] : [];
  });
  const leading = commonest([...steps, 1.25]);
  const codeFonts = fixedPitchFonts(runs);
  // A document set wholly in a fixed-pitch font is not code.
  return { size, font, leading, codeFonts: new Set(codeFonts.includes(font) ? [] : codeFonts) };
}

export const isLarge = (row: Row, body: Typography): boolean => row.size > 1.15 * body.size;

import { type Block, tableRow } from '../layout.js';
import type { Lines } from './lines.js';

const BORDER = /^\s*[+|┌├└][-=+|─┬┼┴ ]*[-=─]{2}[-=+|─┬┼┴┐┤┘ ]*$/;
const isBorder = (line: string): boolean => line.length < 1000 && BORDER.test(line);

/** A table drawn with bars and dashes, whose cells may wrap over several lines. */
export function takeDrawnTable(lines: Lines): Block[] | undefined {
  if (!isBorder(lines.peek()) || !/^\s*[|│]/.test(lines.peek(1))) return undefined;
  const rows: string[][] = [];
  for (const line of lines.takeWhile((text) => /^\s*[+|│┌├└]/.test(text))) {
    if (isBorder(line)) rows.push([]);
    else {
      const cells = rows[rows.length - 1];
      for (const [column, text] of line.split(/[|│]/).entries()) cells[column] = `${cells[column] ?? ''}\n${text}`;
    }
  }
  return rows.map(tableRow);
}

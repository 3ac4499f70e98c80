import type { TextBlock } from '../../core/page-wire.js';

/** A run of blocks that is drawn, and laid out, as one. */
export interface Section {
  blocks: TextBlock[];
  start: number;
  end: number;
}

/** In characters: a few screens. */
export const SECTION_LENGTH = 10_000;

/** The parser leaves out the indentation of a code block's first line. */
function withIndentation(text: string, block: TextBlock): TextBlock {
  let { start } = block;
  while (block.kind === 'code' && /[ \t]/.test(text.charAt(start - 1))) start--;
  return { ...block, start };
}

/** Cuts a block that is longer than a section, at a line, a sentence or a word if it can. */
function* piecesOf(text: string, block: TextBlock): Generator<TextBlock> {
  let { start } = block;
  while (block.end - start > SECTION_LENGTH) {
    const window = text.slice(start, start + SECTION_LENGTH);
    const cuts = ['\n', '. ', '。', ' '].map((boundary) => window.lastIndexOf(boundary) + boundary.length);
    const length = cuts.find((cut) => cut > SECTION_LENGTH / 2) ?? window.replace(/\p{Cs}$/u, '').length;
    yield { ...block, start, end: start + length };
    start += length;
  }
  yield { ...block, start };
}

export function sectionsOf(text: string, blocks: TextBlock[]): Section[] {
  const sections: Section[] = [];
  for (const block of blocks) {
    for (const piece of piecesOf(text, withIndentation(text, block))) {
      const open = sections.at(-1);
      if (open && piece.end - open.start <= SECTION_LENGTH) {
        open.blocks.push(piece);
        open.end = piece.end;
      } else {
        sections.push({ blocks: [piece], start: open?.end ?? 0, end: piece.end });
      }
    }
  }
  return sections;
}

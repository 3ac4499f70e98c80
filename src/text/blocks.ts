/** A heading without its marks, the inside of a code fence, or a run of lines up to a blank one. */
export interface Block {
  kind: 'heading' | 'code' | 'paragraph';
  /** From 1 for a heading; 0 for the other kinds. */
  level: number;
  start: number;
  end: number;
}

/** A longer line is text that lost its line breaks, whatever it starts with. */
const LONGEST_MARKED_LINE = 250;
const FENCE = /^(`{3,}|~{3,})[^`~]*$/;
const HEADING_MARK = /^#{1,6}[ \t]+(?=\S)/;
const UNDERLINE = /^(?:={3,}|-{3,}|~{3,}|\^{3,}|\*{3,})$/;
const UNDERLINE_LEVELS = '=-~^*';

/** The blocks of a text, in order. None is empty. */
export function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  let open: Block | undefined;
  let fence: string | undefined;
  let previousStart = 0;

  for (const { line, start, end } of trimmedLines(text)) {
    const marked = line.length <= LONGEST_MARKED_LINE ? line : '';
    const headingMark = fence ? undefined : HEADING_MARK.exec(marked)?.[0];
    if (fence && marked.startsWith(fence) && FENCE.test(marked)) {
      fence = open = undefined;
    } else if (line === '') {
      if (!fence) open = undefined;
    } else if (!fence && open?.start === previousStart && underlines(marked, open)) {
      open.kind = 'heading';
      open.level = UNDERLINE_LEVELS.indexOf(line[0]) + 1;
      open = undefined;
    } else if (!fence && FENCE.test(marked) && (line[0] === '`' || /^~{3,4}(?!~)/.test(line))) {
      fence = FENCE.exec(marked)?.[1];
      open = undefined;
    } else if (headingMark) {
      const closingMark = / #+$/.exec(line.slice(headingMark.length))?.[0] ?? '';
      const level = headingMark.trimEnd().length;
      blocks.push({ kind: 'heading', level, start: start + headingMark.length, end: end - closingMark.length });
      open = undefined;
    } else if (open) {
      open.end = end;
    } else if (fence || !UNDERLINE.test(marked)) {
      open = { kind: fence ? 'code' : 'paragraph', level: 0, start, end };
      blocks.push(open);
    }
    previousStart = start;
  }
  return blocks;
}

function underlines(line: string, title: Block): boolean {
  return UNDERLINE.test(line) && title.end - title.start <= line.length + 2;
}

function* trimmedLines(text: string): Generator<{ line: string; start: number; end: number }> {
  for (let from = 0; from < text.length; ) {
    const newline = text.indexOf('\n', from);
    const to = newline < 0 ? text.length : newline;
    const rest = text.slice(from, to).trimStart();
    const line = rest.trimEnd();
    yield { line, start: to - rest.length, end: to - rest.length + line.length };
    from = to + 1;
  }
}

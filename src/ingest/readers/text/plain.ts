import { hyphenMender } from '../hyphens.js';
import { type Block, code, heading, type Layout } from '../layout.js';
import {
  ENUMERATOR,
  indentOf,
  isBlank,
  isRuler,
  type Lines,
  paragraphsOf,
  readByRules,
  underlinedHeadings,
  widthOf,
} from './lines.js';
import { takeDrawnTable } from './tables.js';

const FENCE = /^(```|~~~)[^`~]*$/;
const SECTION_NUMBER = /^(\d{1,3}(?:\.\d{1,3})*)\.?\s+\S/;
const DIVISION =
  /^((chapter|part|article|section|appendix|chapitre|kapitel|capítulo|глава)\s+([\d.]+|[IVXLC]+|[A-Z])(\W|$)|第\s*[\d一二三四五六七八九十]+\s*[章条部])/i;
const LONGEST_HEADING = 140;

/** Text is wrapped to something between these widths, in columns. */
const WRAP = { narrowest: 30, widest: 132 };

function takeFencedCode(lines: Lines): Block[] | undefined {
  const fence = FENCE.exec(lines.peek())?.[1];
  return fence ? [code(lines.takeDelimited((line) => line.startsWith(fence)).join('\n'))] : undefined;
}

function takeMarkedHeading(lines: Lines): Block[] | undefined {
  const marks = /^(#{1,6}) +\S/.exec(lines.peek())?.[1];
  return marks ? [heading(lines.take().slice(marks.length), marks.length)] : undefined;
}

function takeRuler(lines: Lines): Block[] | undefined {
  if (!isRuler(lines.peek())) return undefined;
  lines.take();
  return [];
}

function takeCommands(lines: Lines): Block[] | undefined {
  if (!/^\s*\$ \p{Ll}|^\s+# /u.test(lines.peek())) return undefined;
  return [code(lines.takeWhile((line) => !isBlank(line)).join('\n'))];
}

/** The level of a line that stands alone and is numbered like a section, or is in capitals. */
function headingLevelOf(text: string): number | undefined {
  if (text.length > LONGEST_HEADING || /[.,;:。]$/.test(text)) return undefined;
  const number = SECTION_NUMBER.exec(text)?.[1];
  if (number) return number.split('.').length;
  return DIVISION.test(text) || (/\p{Lu}{3}/u.test(text) && !/[\p{Ll}\p{Lo}]/u.test(text)) ? 1 : undefined;
}

/** A line was wrapped if the next line's first word would not have fitted on it, or plainly continues it. */
function isWrapped(line: string, next: string, width: number): boolean {
  const hasEnded = /[.!?:。]["”')]?$/.test(line.slice(-2));
  if (ENUMERATOR.test(next) && (hasEnded || ENUMERATOR.test(line) || indentOf(next) < indentOf(line))) return false;
  const used = widthOf(line);
  if (!hasEnded && used >= WRAP.narrowest && /^\s*\p{Ll}/u.test(next)) return true;
  const word = next.trimStart().slice(0, WRAP.narrowest).split(' ')[0];
  return width > 1.5 * WRAP.narrowest && width <= WRAP.widest && used + widthOf(word) >= 0.9 * width;
}

function takeProse(lines: Lines): Block[] {
  const continues = (line: string): boolean =>
    !isBlank(line) && !isRuler(line) && !FENCE.test(line) && !/^#+ /.test(line);
  const run = [lines.take(), ...lines.takeWhile(continues)];
  const width = run.reduce((widest, line) => Math.max(widest, widthOf(line)), 0);
  const blocks = paragraphsOf(run, (line, next) => !isWrapped(line, next, width));
  // Several numbered lines together are a list or the contents.
  const opensAlone = blocks.length === 1 || !ENUMERATOR.test(blocks[1].text);
  const level = opensAlone && indentOf(run[0]) < 2 && headingLevelOf(blocks[0].text.trim());
  return level ? blocks.with(0, heading(blocks[0].text, level)) : blocks;
}

export function readPlainText(text: string): Layout {
  const { blocks } = readByRules(text, [
    takeFencedCode,
    takeMarkedHeading,
    underlinedHeadings(),
    takeDrawnTable,
    takeRuler,
    takeCommands,
    takeProse,
  ]);
  const mend = hyphenMender(blocks.map((block) => block.text));
  return { blocks: blocks.map((block) => (block.kind === 'code' ? block : { ...block, text: mend(block.text) })) };
}

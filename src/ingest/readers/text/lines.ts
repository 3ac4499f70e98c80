import { LIMITS } from '../../../core/limits.js';
import { type Block, heading, type Layout, paragraph, UNSPACED_SIGN } from '../layout.js';
import { tooLarge } from '../refusals.js';

/** A cursor over the lines of a text. Lines have no trailing space, and those past the end are empty. */
export class Lines {
  readonly #lines: string[];
  #next = 0;

  constructor(text: string) {
    if (text.length > LIMITS.textLength) throw tooLarge('textLength');
    this.#lines = text.split(/[\n\f]/).map((line) => line.trimEnd().replace(/[\u00a0]/g, ' '));
  }

  get isDone(): boolean {
    return this.#next >= this.#lines.length;
  }

  peek(ahead = 0): string {
    return this.#lines[this.#next + ahead] ?? '';
  }

  take(): string {
    return this.#lines[this.#next++] ?? '';
  }

  takeWhile(test: (line: string) => boolean): string[] {
    const taken: string[] = [];
    while (!this.isDone && test(this.peek())) taken.push(this.take());
    return taken;
  }

  /** The lines between the current one and the next that closes it, dropping both. */
  takeDelimited(closes: (line: string) => boolean): string[] {
    this.take();
    const body = this.takeWhile((line) => !closes(line));
    this.take();
    return body;
  }
}

/** Takes the lines of one construct and returns its blocks, or takes nothing if none starts here. */
export type Rule = (lines: Lines) => Block[] | undefined;

/** At each line that is not blank, the first rule that fits applies. The last must fit anything. */
export function readByRules(text: string, rules: Rule[]): Layout {
  const lines = new Lines(text);
  const found: Block[][] = [];
  for (lines.takeWhile(isBlank); !lines.isDone; lines.takeWhile(isBlank)) {
    for (const rule of rules) {
      const blocks = rule(lines);
      if (!blocks) continue;
      found.push(blocks);
      break;
    }
  }
  return { blocks: found.flat() };
}

export const isBlank = (line: string): boolean => line === '';
export const indentOf = (line: string): number => line.length - line.trimStart().length;

/** A line of one sign repeated. */
export const isRuler = (line: string): boolean =>
  /^([-=~^*+#_"'`.:])\1+$/.test(line.trim().slice(0, 500)) && line.trim().length > 2;

const WIDE = new RegExp(UNSPACED_SIGN, 'gu');

/** In the columns of a terminal, where Chinese and Japanese characters take two. */
export const widthOf = (line: string): number => 2 * line.length - line.replace(WIDE, '').length;

/** Headings with a ruler below, and perhaps above. A style of ruler ranks by its first appearance. */
export function underlinedHeadings(plain: (text: string) => string = (text) => text): Rule {
  const styles: string[] = [];
  return (lines) => {
    const hasOverline = isRuler(lines.peek()) && lines.peek() === lines.peek(2);
    const [text, underline] = [lines.peek(+hasOverline).trim(), lines.peek(+hasOverline + 1).trim()];
    if (!isRuler(underline) || !/\p{L}/u.test(text) || underline.length < text.length / 2) return undefined;
    const style = `${underline[0]}${hasOverline}`;
    if (!styles.includes(style)) styles.push(style);
    for (let n = hasOverline ? 3 : 2; n > 0; n--) lines.take();
    return [heading(plain(text), styles.indexOf(style) + 1)];
  };
}

export const BULLET = /^\s*[-*+•◦▪‣·●■–]+\s+/;
export const ENUMERATOR = /^\s*(\d{1,3}(\.\d{1,3})+\.?|\d{1,3}[.)]|\(?[a-z]\)|\((\d{1,3}|[ivx]+)\))\s/;

/** Makes paragraphs of a run of lines. A new one starts at each list item, and wherever `breaks` says. */
export function paragraphsOf(run: string[], breaks: (line: string, next: string) => boolean): Block[] {
  const groups: string[][] = [];
  for (const [n, line] of run.entries()) {
    if (n === 0 || BULLET.test(line) || breaks(run[n - 1], line)) groups.push([]);
    groups[groups.length - 1].push(line.replace(BULLET, '').trimStart());
  }
  return groups.map((group) => paragraph(group.join('\n')));
}

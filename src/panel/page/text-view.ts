import type { Span } from '../../core/document.js';
import type { TextBlock } from '../../core/page-wire.js';
import { afterPaint, create } from '../shared/dom.js';
import { firstIndex, markedText } from '../shared/marks.js';
import { type DocumentView, isInComfortableView, isOnScreen, READING_LINE } from './document-view.js';
import { type Section, sectionsOf } from './sections.js';

/** Used to estimate a section's height before its first layout. */
const CHARACTERS_PER_LINE = 75;
/** Background drawing runs in slices of this length, which leaves most of a frame for typing and scrolling. */
const SLICE_MS = 4;

function estimatedLines({ blocks }: Section): number {
  return blocks.reduce((lines, { start, end }) => lines + 0.6 + Math.ceil((end - start) / CHARACTERS_PER_LINE), 0);
}

/**
 * A document's text, with its page numbers and the matches of a query. Sections near the screen are drawn at once
 * and the rest a few at a time; the browser lays out only those in view. A new query redraws only the sections
 * whose marks change.
 */
export class TextView implements DocumentView {
  readonly element = create('div', { class: 'text' });
  readonly #text: string;
  readonly #pages: number[];
  readonly #sections: Section[];
  readonly #elements: HTMLElement[];
  readonly #stale: Set<number>;
  readonly #nearScreen = new Set<number>();
  #matches: Span[] = [];
  #current = -1;
  /** The marks of the current match. It has several if it crosses a block or a page. */
  #currentMarks: Element[] = [];
  #onMove = (): void => {};
  #nextSlice?: number;
  #latestReveal?: () => void;

  constructor(text: string, blocks: TextBlock[], pages: number[] = []) {
    this.#text = text;
    this.#pages = pages;
    this.#sections = sectionsOf(text, blocks);
    this.#stale = new Set(this.#sections.keys());
    this.#elements = this.#sections.map((section, n) => {
      const element = this.element.appendChild(create('div'));
      element.style.setProperty('--lines', estimatedLines(section).toFixed(0));
      element.addEventListener('contentvisibilityautostatechange', (event) =>
        this.#onVisibility(n, event as ContentVisibilityAutoStateChangeEvent),
      );
      return element;
    });
    this.#drawInBackground();
  }

  mark(matches: Span[]): void {
    for (const span of [...this.#matches, ...matches]) {
      for (let n = this.#sectionAt(span[0]); n <= this.#sectionAt(span[1] - 1); n++) this.#stale.add(n);
    }
    this.#matches = matches;
    this.#setCurrent(-1);
    for (const n of this.#nearScreen) this.#draw(n);
    this.#drawInBackground();
  }

  showMatch(index: number): void {
    const [start] = this.#matches[index];
    this.#drawAround(start);
    this.#setCurrent(index);
    const [mark] = this.#currentMarks;
    this.#latestReveal = undefined;
    if (!mark) this.showOffset(start);
    else if (!isInComfortableView(mark)) this.#reveal(() => mark.scrollIntoView({ block: 'center' }));
    this.#onMove();
  }

  showOffset(offset: number): void {
    this.leaveMatch();
    if (offset === 0) {
      this.#reveal(() => scrollTo(0, 0));
      return;
    }
    const { blocks } = this.#sections[this.#sectionAt(offset)];
    const index = Math.min(
      firstIndex(blocks, ({ end }) => end > offset),
      blocks.length - 1,
    );
    const { start, end } = blocks[index];
    this.#reveal(() => {
      const block = this.#drawAround(offset).children[index];
      block.scrollIntoView({ block: 'start' });
      scrollBy(0, (Math.max(0, offset - start) / (end - start)) * block.clientHeight);
    });
  }

  leaveMatch(): void {
    this.#setCurrent(-1);
  }

  /** Within a block this is an estimate, but for the current match. */
  shows(offset: number): boolean {
    if (this.#latestReveal) return true;
    if (this.#matches[this.#current]?.[0] === offset && this.#currentMarks[0]) return isOnScreen(this.#currentMarks[0]);
    return (scrollY === 0 || this.#offsetAt(0) <= offset) && offset <= this.#offsetAt(innerHeight);
  }

  follow(listener: (offset: number) => void): void {
    this.#onMove = () => listener(this.readingOffset());
    addEventListener('scroll', this.#onMove, { passive: true });
    this.#onMove();
  }

  readingOffset(): number {
    return isOnScreen(this.#currentMarks[0]) ? this.#matches[this.#current][0] : this.#offsetAt(READING_LINE);
  }

  /** Sections that come into view take their true height, which can move the target, so it scrolls again once painted. */
  async #reveal(scroll: () => void): Promise<void> {
    this.#latestReveal = scroll;
    scroll();
    await afterPaint();
    if (this.#latestReveal !== scroll) return;
    this.#latestReveal = undefined;
    scroll();
    this.#onMove();
  }

  #offsetAt(y: number): number {
    const reaches = (element: Element): boolean => element.getBoundingClientRect().bottom > y;
    const n = firstIndex(this.#elements, reaches);
    this.#draw(n);
    const children = [...(this.#elements[n]?.children ?? [])];
    const index = firstIndex(children, reaches);
    if (!children[index]) return this.#sections[n]?.end ?? this.#text.length;
    const { start, end } = this.#sections[n].blocks[index];
    const { top, height } = children[index].getBoundingClientRect();
    return start + Math.floor((Math.max(0, y - top) / height) * (end - start));
  }

  #sectionAt(offset: number): number {
    const index = firstIndex(this.#sections, ({ end }) => end > offset);
    return Math.min(index, this.#sections.length - 1);
  }

  #onVisibility(n: number, { skipped }: ContentVisibilityAutoStateChangeEvent): void {
    if (skipped) this.#nearScreen.delete(n);
    else this.#nearScreen.add(n);
    if (!skipped) this.#draw(n);
  }

  #drawAround(offset: number): HTMLElement {
    const n = this.#sectionAt(offset);
    for (const each of [n - 1, n, n + 1]) this.#draw(each);
    return this.#elements[n];
  }

  /** Draws the remaining sections, so that screen readers, printing and the browser's search get the whole text. */
  #drawInBackground(): void {
    clearTimeout(this.#nextSlice);
    this.#nextSlice = window.setTimeout(() => {
      const until = performance.now() + SLICE_MS;
      for (const n of this.#stale) {
        if (performance.now() > until) return this.#drawInBackground();
        this.#draw(n);
      }
    });
  }

  #draw(n: number): void {
    if (!this.#stale.delete(n)) return;
    const { blocks, start } = this.#sections[n];
    const drawn = blocks.map((block, index) => this.#blockOf(block, blocks[index - 1]?.end ?? start));
    this.#elements[n].replaceChildren(...drawn);
  }

  /** A page that starts between `previousEnd` and the block is numbered at the block's start. */
  #blockOf({ kind, level, start, end }: TextBlock, previousEnd: number): HTMLElement {
    const tag = kind === 'heading' ? (`h${Math.min(level + 1, 6)}` as 'h2') : kind === 'code' ? 'pre' : 'p';
    const element = create(tag, { dir: 'auto' });
    let done = start;
    const appendUpTo = (offset: number): void => {
      element.append(markedText(this.#text.slice(done, offset), done, this.#matches));
      done = offset;
    };
    for (let page = firstIndex(this.#pages, (offset) => offset >= previousEnd); this.#pages[page] < end; page++) {
      const offset = Math.max(start, this.#pages[page]);
      if (this.#pages[page + 1] <= offset) continue;
      appendUpTo(offset);
      element.append(create('span', { class: 'page', 'data-page': page + 1 }));
    }
    appendUpTo(end);
    return element;
  }

  #setCurrent(index: number): void {
    for (const mark of this.#currentMarks) mark.classList.remove('current');
    this.#current = index;
    this.#currentMarks = [...this.element.querySelectorAll(`mark[data-match="${index}"]`)];
    for (const mark of this.#currentMarks) mark.classList.add('current');
  }
}

import type { Span } from '../../core/document.js';
import { create } from '../shared/dom.js';
import { firstIndex } from '../shared/marks.js';
import { type DocumentView, isInComfortableView, isOnScreen, READING_LINE } from './document-view.js';
import type { Pdf } from './open-pdf.js';
import { PdfPage } from './pdf-page.js';

/** In pixels from the top of the window. */
const LANDING_LINE = READING_LINE - 10;

/** A PDF's own pages, with the matches marked on them. Only the pages near the screen are drawn. */
export class PdfView implements DocumentView {
  readonly element = create('div', { class: 'pdf' });
  readonly #pdf: Pdf;
  readonly #starts: number[];
  readonly #pages: PdfPage[];
  readonly #nearScreen = new Set<PdfPage>();
  #matches: Span[] = [];
  #current = -1;
  /** The scroll that waits for its page to be drawn. */
  #pendingScroll?: () => void;
  #onMove = (): void => {};

  /** `starts` are the offsets of the file's pages in the stored text. */
  static async of(pdf: Pdf, text: string, starts: number[]): Promise<PdfView> {
    if (pdf.file.numPages !== starts.length) throw new Error('Its pages do not match the stored text.');
    const { width, height } = (await pdf.file.getPage(1)).getViewport({ scale: 1 });
    const view = new PdfView(pdf, text, starts);
    view.element.style.setProperty('--shape', String(width / height));
    return view;
  }

  private constructor(pdf: Pdf, text: string, starts: number[]) {
    this.#pdf = pdf;
    this.#starts = starts;
    this.#pages = starts.map((start, n) => new PdfPage(n + 1, text, [start, starts[n + 1] ?? text.length]));
    const observer = new IntersectionObserver((entries) => this.#onNearness(entries), { rootMargin: '100% 0px' });
    for (const { element } of this.#pages) observer.observe(this.element.appendChild(element));
    let drawnWidth = 0;
    new ResizeObserver(([{ contentRect }]) => {
      if (drawnWidth > 0 && contentRect.width !== drawnWidth) this.#redraw();
      drawnWidth = contentRect.width;
    }).observe(this.element);
  }

  mark(matches: Span[]): void {
    this.#matches = matches;
    this.#current = -1;
    for (const page of this.#pages) page.mark(matches);
  }

  showMatch(index: number): void {
    const [start] = this.#matches[index];
    this.#setCurrent(index);
    this.#reveal(start, (page) => {
      const mark = this.#currentMark();
      if (!mark) scrollBy(0, page.heightOf(start) - innerHeight / 2);
      else if (!isInComfortableView(mark)) scrollBy(0, mark.getBoundingClientRect().top - innerHeight / 2);
    });
  }

  showOffset(offset: number): void {
    this.leaveMatch();
    if (offset > 0) this.#reveal(offset, (page) => scrollBy(0, page.heightOf(offset) - LANDING_LINE));
    else scrollTo(0, 0);
  }

  leaveMatch(): void {
    this.#pendingScroll = undefined;
    this.#setCurrent(-1);
  }

  shows(offset: number): boolean {
    if (this.#pendingScroll || (offset === 0 && scrollY === 0)) return true;
    const y = this.#pageOf(offset).heightOf(offset);
    return (
      (this.#matches[this.#current]?.[0] === offset && isOnScreen(this.#currentMark())) || (y > 0 && y < innerHeight)
    );
  }

  readingOffset(): number {
    const [start] = this.#matches[this.#current] ?? [];
    if (start !== undefined && this.shows(start)) return start;
    const n = firstIndex(this.#pages, ({ element }) => element.getBoundingClientRect().bottom > READING_LINE);
    return this.#pages[Math.min(n, this.#pages.length - 1)].offsetAt(READING_LINE);
  }

  follow(listener: (offset: number) => void): void {
    this.#onMove = () => listener(this.readingOffset());
    addEventListener('scroll', this.#onMove, { passive: true });
    this.#onMove();
  }

  #pageOf(offset: number): PdfPage {
    return this.#pages[Math.max(0, firstIndex(this.#starts, (start) => start > offset) - 1)];
  }

  /** Scrolls by an estimate at once, and exactly once the page has its text. */
  async #reveal(offset: number, scrollIn: (page: PdfPage) => void): Promise<void> {
    const page = this.#pageOf(offset);
    const scroll = (): void => scrollIn(page);
    this.#pendingScroll = scroll;
    scroll();
    await this.#draw(page);
    if (this.#pendingScroll !== scroll) return;
    this.#pendingScroll = undefined;
    scroll();
    this.#onMove();
  }

  #onNearness(entries: IntersectionObserverEntry[]): void {
    for (const { target, isIntersecting } of entries) {
      const page = this.#pages[Number((target as HTMLElement).dataset.page) - 1];
      if (isIntersecting) this.#draw(page);
      else if (this.#nearScreen.delete(page)) page.release();
    }
  }

  async #draw(page: PdfPage): Promise<void> {
    this.#nearScreen.add(page);
    await page.draw(this.#pdf);
    this.#setCurrent(this.#current);
  }

  #redraw(): void {
    for (const page of this.#nearScreen) {
      page.release();
      this.#draw(page);
    }
  }

  #currentMark(): Element | undefined {
    return this.element.querySelector('mark.current') ?? undefined;
  }

  #setCurrent(index: number): void {
    this.#current = index;
    for (const mark of this.element.querySelectorAll('mark')) {
      mark.classList.toggle('current', mark.dataset.match === String(index));
    }
  }
}

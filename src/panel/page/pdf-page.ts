import type { PDFPageProxy, RenderTask } from 'pdfjs-dist';
import type { Span } from '../../core/document.js';
import { create } from '../shared/dom.js';
import { firstIndex, markedText } from '../shared/marks.js';
import { FoldedText } from './alignment.js';
import type { Pdf } from './open-pdf.js';

/** In pixels. The least width leaves a phone room to zoom; the most area is what Safari allows a canvas. */
const CANVAS = { leastWidth: 1400, mostArea: 2 ** 24 };
/** A page number or a running head is not in the stored text, and agrees with some of it in fewer characters than this. */
const LEAST_AGREEMENT = 16;

/** A run of PDF.js's invisible text, which lies over its picture. `stored` is its place in the stored text. */
interface Run {
  element: HTMLElement;
  text: string;
  start: number;
  stored?: Span;
}

interface Layer {
  runs: Run[];
  printed: FoldedText;
  stored: FoldedText;
}

/** One sheet of a PDF. It is an empty box of the right shape until it is drawn, and again once it is released. */
export class PdfPage {
  readonly element: HTMLElement;
  readonly #number: number;
  readonly #text: string;
  readonly #span: Span;
  #drawing?: { stop: AbortController; hasText: Promise<void> };
  #layer?: Layer;
  #matches: Span[] = [];

  /** `span` is the page's part of the stored text. */
  constructor(number: number, text: string, span: Span) {
    this.#number = number;
    this.#text = text;
    this.#span = span;
    this.element = create('div', { class: 'pdf-page', 'data-page': number });
  }

  /** Resolves once the page's text is in place, or the page is released. The picture follows. */
  draw(pdf: Pdf): Promise<void> {
    if (!this.#drawing) {
      const stop = new AbortController();
      this.#drawing = { stop, hasText: this.#draw(pdf, stop.signal).catch(() => this.#fail(stop.signal)) };
    }
    return this.#drawing.hasText;
  }

  release(): void {
    this.#drawing?.stop.abort();
    this.#drawing = this.#layer = undefined;
    this.element.replaceChildren();
    this.element.classList.remove('drawn');
  }

  /** Takes the matches of the whole document. */
  mark(matches: Span[]): void {
    this.#matches = matches;
    if (!this.#layer) return;
    const { runs, printed, stored } = this.#layer;
    const parts: { span: Span; index: number }[] = [];
    const [start, end] = this.#span;
    for (let index = firstIndex(matches, (match) => match[1] > start); matches[index]?.[0] < end; index++) {
      parts.push(...stored.findIn(printed, matches[index]).map((span) => ({ span, index })));
    }
    const spans = parts.sort((a, b) => a.span[0] - b.span[0]).map(({ span }) => span);
    for (const run of runs) run.element.replaceChildren(markedText(run.text, run.start, spans));
    for (const mark of this.element.querySelectorAll('mark')) {
      mark.dataset.match = String(parts[Number(mark.dataset.match)].index);
    }
  }

  /** Where an offset is in the window. It is an estimate on a page that is not drawn, or is only a picture. */
  heightOf(offset: number): number {
    const [start, end] = this.#span;
    const [run] = this.#runsInOrder().filter(({ stored }) => stored[1] > offset);
    if (run) return run.element.getBoundingClientRect().top;
    const { top, height } = this.element.getBoundingClientRect();
    return top + (height * (offset - start)) / Math.max(1, end - start);
  }

  /** The first offset that is printed below a height in the window. */
  offsetAt(y: number): number {
    const [start, end] = this.#span;
    const run = this.#runsInOrder().find(({ element }) => element.getBoundingClientRect().bottom > y);
    if (run) return run.stored[0];
    const { top, height } = this.element.getBoundingClientRect();
    return start + Math.floor(Math.max(0, Math.min(1, (y - top) / height)) * Math.max(0, end - start - 1));
  }

  #runsInOrder(): Required<Run>[] {
    const placed = (this.#layer?.runs ?? []).filter((run): run is Required<Run> => run.stored !== undefined);
    return placed.sort((a, b) => a.stored[0] - b.stored[0]);
  }

  async #draw({ library, file }: Pdf, signal: AbortSignal): Promise<void> {
    const page = await file.getPage(this.#number);
    signal.throwIfAborted();
    const { width, height } = page.getViewport({ scale: 1 });
    this.element.style.aspectRatio = String(width / height);
    const scale = this.element.clientWidth / width;
    this.element.style.setProperty('--total-scale-factor', String(scale * page.userUnit));
    const container = create('div', { class: 'text-layer' });
    const canvas = create('canvas', { 'aria-hidden': 'true' });
    this.element.replaceChildren(canvas, container);
    const painting = paint(page, canvas, this.element.clientWidth);
    const cleanUp = (): boolean => page.cleanup();
    signal.addEventListener('abort', () => {
      painting.cancel();
      painting.promise.then(cleanUp, cleanUp);
    });
    painting.promise.then(
      () => signal.aborted || this.element.classList.add('drawn'),
      () => this.#fail(signal),
    );
    const textContentSource = await page.getTextContent();
    signal.throwIfAborted();
    const layer = new library.TextLayer({ textContentSource, container, viewport: page.getViewport({ scale }) });
    await layer.render();
    signal.throwIfAborted();
    this.#layer = this.#layerOf(layer.textDivs, layer.textContentItemsStr);
    this.mark(this.#matches);
  }

  #layerOf(elements: HTMLElement[], texts: string[]): Layer {
    const stored = new FoldedText(this.#text.slice(...this.#span), this.#span[0]);
    const printed = new FoldedText(texts.join(''));
    let end = 0;
    const runs = texts.map((text, n): Run => {
      const start = end;
      end += text.length;
      return { element: elements[n], text, start, stored: printed.findIn(stored, [start, end], LEAST_AGREEMENT)[0] };
    });
    return { runs, printed, stored };
  }

  #fail(signal: AbortSignal): void {
    if (signal.aborted) return;
    this.#layer = undefined;
    this.element.replaceChildren(create('p', {}, `Page ${this.#number} cannot be drawn. Try the text view.`));
  }
}

function paint(page: PDFPageProxy, canvas: HTMLCanvasElement, shownWidth: number): RenderTask {
  const { width, height } = page.getViewport({ scale: 1 });
  const sharp = Math.max(shownWidth * devicePixelRatio, CANVAS.leastWidth) / width;
  const viewport = page.getViewport({ scale: Math.min(sharp, Math.sqrt(CANVAS.mostArea / (width * height))) });
  Object.assign(canvas, { width: Math.floor(viewport.width), height: Math.floor(viewport.height) });
  return page.render({ canvas, viewport });
}

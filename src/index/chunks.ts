import type { Span } from '../core/document.js';
import { BlobFormat } from './bytes.js';

/** Each column holds spans in reading order, as the distance from one bound to the next: small numbers compress. */
const FORMAT = new BlobFormat('chunks', 1, { chunks: 'u32', headings: 'u32', code: 'u32' });

export type Outline = Record<'chunks' | 'headings' | 'code', readonly Span[]>;

function stepsOf(spans: readonly Span[]): Uint32Array {
  const steps = new Uint32Array(2 * spans.length);
  let previousEnd = 0;
  spans.forEach(([start, end], n) => {
    steps[2 * n] = start - previousEnd;
    steps[2 * n + 1] = end - start;
    previousEnd = end;
  });
  return steps;
}

/** The last place in `0 … size − 1` whose value is at most `target`, or −1. Values never fall. */
export function lastAtMost(size: number, valueAt: (place: number) => number, target: number): number {
  let low = 0;
  for (let high = size; low < high; ) {
    const middle = (low + high) >>> 1;
    if (valueAt(middle) <= target) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Spans of a text, in reading order and with no overlap. */
export class Spans {
  readonly size: number;
  readonly #bounds: Uint32Array;

  constructor(steps: Uint32Array) {
    let offset = 0;
    this.#bounds = steps.map((step) => {
      offset += step;
      return offset;
    });
    this.size = steps.length / 2;
  }

  at(place: number): Span {
    return [this.#bounds[2 * place], this.#bounds[2 * place + 1]];
  }

  /** The place of the last span that starts at or before an offset, or −1. */
  lastFrom(offset: number): number {
    return lastAtMost(this.size, (place) => this.#bounds[2 * place], offset);
  }

  /** The span that holds an offset, if any. */
  around(offset: number): Span | undefined {
    const place = this.lastFrom(offset);
    return place >= 0 && offset < this.#bounds[2 * place + 1] ? this.at(place) : undefined;
  }

  textsIn(text: string): string[] {
    return Array.from({ length: this.size }, (_, place) => text.slice(...this.at(place)));
  }
}

export function encodeOutline({ chunks, headings, code }: Outline): Uint8Array {
  return FORMAT.encode({ chunks: stepsOf(chunks), headings: stepsOf(headings), code: stepsOf(code) });
}

/** Where a document's chunks, headings and code stand. A chunk's place is its number in BM25 and in the vectors. */
export function decodeOutline(bytes: Uint8Array): Record<keyof Outline, Spans> {
  const { chunks, headings, code } = FORMAT.decode(bytes);
  return { chunks: new Spans(chunks), headings: new Spans(headings), code: new Spans(code) };
}

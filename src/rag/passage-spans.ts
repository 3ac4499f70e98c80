import type { Span } from '../core/document.js';
import type { Spans } from '../index/chunks.js';

/** In characters. A passage grows by whole sentences up to this, which gives about 300 on average. */
const LONGEST = 370;
/** What stands between two sentences or lines. Each look behind follows a sign, so that most letters cost one test. */
const BREAK = /\s(?<=[.!?…]["'”’)\]]?\s)\s*(?!\p{Ll})|(?<=[。！？])\s*|\s*\n\s*/gu;

/** Without the marks of the next section's heading, and the space around them. */
function withoutHeadingMark(text: string): string {
  const trimmed = text.trimEnd();
  let end = trimmed.length;
  while (trimmed[end - 1] === '#') end--;
  return trimmed.slice(0, end).trimEnd();
}

/** From a heading's start to the next one's. Text above the first heading is a section too. */
function sectionAround(text: string, headings: Spans, [start, end]: Span): Span {
  const [first, next] = [headings.lastFrom(start), headings.lastFrom(end - 1) + 1];
  return [first < 0 ? 0 : headings.at(first)[0], next < headings.size ? headings.at(next)[0] : text.length];
}

/** Where sentences start before the span and end after it, nearest first. The span's own bounds count if they are such. */
function boundsAround(text: string, [start, end]: Span, [floor, ceiling]: Span): { starts: number[]; ends: number[] } {
  const [from, to] = [Math.max(floor, end - LONGEST - 2), Math.min(ceiling, start + LONGEST + 2)];
  const reach = withoutHeadingMark(text.slice(from, to));
  const [starts, ends] = [from === floor ? [from + Math.max(0, reach.search(/[^\s#]/))] : [], [] as number[]];
  for (const { 0: gap, index } of reach.matchAll(BREAK)) {
    starts.unshift(from + index + gap.length);
    ends.push(from + index);
  }
  if (to === ceiling) ends.push(from + reach.length);
  return { starts: starts.filter((at) => at <= start), ends: ends.filter((at) => at >= end) };
}

/** Finishes the sentences that the span cuts, then adds those that follow, then those before it in its paragraph. */
function widen(text: string, span: Span, limits: Span): Span {
  const { starts, ends } = boundsAround(text, span, limits);
  let [start, end] = span;
  const fits = (from: number, to: number): boolean => to - from <= LONGEST;
  if (fits(starts[0], end)) start = starts[0];
  for (const later of ends) if (fits(start, later)) end = later;
  for (const earlier of starts) if (fits(earlier, end) && !text.slice(earlier, start).includes('\n\n')) start = earlier;
  return [start, end];
}

/**
 * Makes a passage of each chunk in turn, until there are `count`. Passages stay within their sections and never overlap
 * each other or the spans already `shown`: a chunk that those mostly cover is left out.
 */
export function passageSpans<Ranked extends { chunk: number }>(
  text: string,
  { chunks, headings }: Record<'chunks' | 'headings', Spans>,
  ranked: readonly Ranked[],
  count: number,
  shown: readonly Span[] = [],
): (Ranked & { span: Span })[] {
  const passages: (Ranked & { span: Span })[] = [];
  for (const each of ranked) {
    if (passages.length === count) break;
    const [start, end] = chunks.at(each.chunk);
    const middle = (start + end) / 2;
    const [from, to] = sectionAround(text, headings, [start, end]);
    let [floor, ceiling] = [Math.min(from, start), to];
    for (const span of [...shown, ...passages.map((passage) => passage.span)]) {
      if (span[0] <= middle) floor = Math.max(floor, span[1]);
      else ceiling = Math.min(ceiling, span[0]);
    }
    const free: Span = [Math.max(floor, start), Math.min(ceiling, end)];
    if (free[1] - free[0] < (end - start) / 2) continue;
    const kept = text.slice(...free);
    const trimmed: Span = [free[1] - kept.trimStart().length, free[0] + kept.trimEnd().length];
    passages.push({ ...each, span: widen(text, trimmed, [floor, ceiling]) });
  }
  return passages;
}

import type { Span } from '../../core/document.js';
import type { MatchesResponse, Passage, PassagesResponse } from '../../core/wire.js';
import { failureIn } from '../shared/api.js';
import { create, formatNumber, icon } from '../shared/dom.js';
import { firstIndex } from '../shared/marks.js';
import { passageList } from '../shared/passage-list.js';
import { currentAddress, hrefOf } from './address.js';
import { button, type Frame } from './frame.js';
import type { TextView } from './text-view.js';

const UP = 'm5 12.5 5-5 5 5';
const DOWN = 'm5 7.5 5 5 5-5';

/** The query's matches; or, if the best passage was found by its meaning and has none of them, the places in the passages. */
function placesToMark(matches: Span[], passages: Passage[]): Span[] {
  const [best] = passages;
  if (!best || matches.some(([start, end]) => start < best.end && end > best.start)) return matches;
  return passages
    .flatMap(({ start, end, match, matches }): Span[] => (match === 'meaning' ? [[start, end]] : matches))
    .sort((a, b) => a[0] - b[0]);
}

/** The search in an open document: its marks, its best passages, and the steps between matches. */
export class Finder {
  readonly #position = create('span', { role: 'status' });
  readonly #steps = [
    button({ 'aria-label': 'Previous match', title: 'Previous match (Shift+Enter)' }, icon(UP), () => this.#step(-1)),
    button({ 'aria-label': 'Next match', title: 'Next match (Enter)' }, icon(DOWN), () => this.#step(1)),
  ];
  readonly stepper = create('div', { class: 'stepper', hidden: '' }, this.#position, ...this.#steps);
  readonly bestPassages = create('aside', { 'aria-label': 'Best passages', hidden: '' });
  readonly #frame: Frame;
  readonly #id: string;
  readonly #view: TextView;
  #query?: string;
  #corrected?: string;
  #matches: Span[] = [];
  #passages: Passage[] = [];
  #current = 0;
  /** Whether the box still holds the last search. If so, Enter moves to the next match. */
  #isBoxUntouched = false;
  #request = new AbortController();

  constructor(frame: Frame, id: string, view: TextView) {
    this.#frame = frame;
    this.#id = id;
    this.#view = view;
    const { box } = frame;
    box.addEventListener('docqac-search', ({ detail: { query, passages } }) => {
      // If the document was edited after it was loaded, the server's offsets would mark the wrong words.
      if (passages.every(({ snippet, start }) => view.holds(snippet, start))) this.#find(query, passages);
      else location.reload();
    });
    box.addEventListener('docqac-clear', () => this.#find(undefined));
    box.addEventListener('keydown', (event) => this.#onBoxKey(event), { capture: true });
    for (const type of ['input', 'focus', 'click']) {
      box.addEventListener(type, () => {
        this.#isBoxUntouched = false;
      });
    }
    this.bestPassages.addEventListener('click', (event) => this.#onPassageClick(event));
    addEventListener('popstate', () => this.followAddress());
  }

  followAddress(): Promise<void> {
    const { q, at } = currentAddress();
    this.#frame.box.value = q ?? '';
    return this.#find(q, undefined, at === undefined ? undefined : Number(at));
  }

  async #find(q: string | undefined, known?: Passage[], at?: number): Promise<void> {
    this.#request.abort();
    this.#request = new AbortController();
    const { signal } = this.#request;
    if (q === undefined) return this.#show(undefined, [], []);
    const ask = <Body>(path: string): Promise<Body> => this.#frame.api.get(path, { q, document: this.#id }, signal);
    try {
      const [{ matches, corrected }, { passages }] = await Promise.all([
        ask<MatchesResponse>('matches'),
        known ? { passages: known } : ask<PassagesResponse>('passages'),
      ]);
      signal.throwIfAborted();
      this.#show(q, placesToMark(matches, passages), passages, corrected);
      if (passages.length > 0) this.#goToPassage(at ?? passages[0].start);
    } catch (error) {
      if (signal.aborted) return;
      this.#show(q, [], []);
      this.#position.textContent = 'Search failed';
      if (failureIn(error).code === 'unauthorised') this.#frame.fail(error);
    }
  }

  #show(query: string | undefined, matches: Span[], passages: Passage[], corrected?: string): void {
    this.#corrected = corrected;
    this.#query = query;
    this.#matches = matches;
    this.#passages = passages;
    this.#isBoxUntouched = true;
    this.#view.mark(matches);
    this.stepper.hidden = query === undefined;
    this.#position.textContent = 'No matches';
    for (const step of this.#steps) step.hidden = matches.length === 0;
    const list = passageList(passages, { hrefOf: ({ start }) => hrefOf({ document: this.#id, q: query, at: start }) });
    this.bestPassages.replaceChildren(create('h2', {}, 'Best passages'), list);
    this.bestPassages.hidden = passages.length === 0;
    this.bestPassages.scrollTop = 0;
  }

  /** Goes to the first match from an offset on, unless that lies beyond the passage which starts there. */
  #goToPassage(start: number): void {
    const index = firstIndex(this.#matches, ([, end]) => end > start);
    const end = this.#passages.find((passage) => passage.start === start)?.end ?? Infinity;
    if (index < this.#matches.length && this.#matches[index][0] < end) this.#goTo(index);
    else this.#view.showOffset(start);
  }

  #goTo(index: number): void {
    this.#current = index;
    const position = `${formatNumber(index + 1)} of ${formatNumber(this.#matches.length)}`;
    this.#position.textContent = this.#corrected ? `${position} for “${this.#corrected}”` : position;
    this.#view.showMatch(index);
  }

  #step(by: number): void {
    const count = this.#matches.length;
    if (count > 0) this.#goTo((this.#current + by + count) % count);
  }

  #onBoxKey(event: KeyboardEvent): void {
    if (event.key.startsWith('Arrow')) this.#isBoxUntouched = false;
    if (event.key !== 'Enter' || !this.#isBoxUntouched || this.#frame.box.value !== this.#query) return;
    event.stopPropagation();
    this.#step(event.shiftKey ? -1 : 1);
  }

  #onPassageClick(event: MouseEvent): void {
    const link = (event.target as Element).closest('a');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState(null, '', link.href);
    this.#goToPassage(Number(currentAddress().at));
  }
}

import type { Span } from '../../core/document.js';
import type { MatchesResponse, Passage, PassagesResponse } from '../../core/wire.js';
import { failureIn } from '../shared/api.js';
import { create, formatNumber, icon } from '../shared/dom.js';
import { passageList } from '../shared/passage-list.js';
import { type Address, parseAddress } from './address.js';
import type { DocumentView } from './document-view.js';
import { button, type Frame, showQuery } from './frame.js';
import { type Cause, currentAddress, dispatch, followAddress, hrefOf } from './navigation.js';
import { type Found, marksOf, type Place, placeOf, stepFrom } from './places.js';

const UP = 'm5 12.5 5-5 5 5';
const DOWN = 'm5 7.5 5 5 5-5';
/** The place goes into the address once scrolling has rested for this long. */
const REST_MS = 200;

/** What the address has led to. It is derived, and absent while the answer for the address is on its way. */
interface Shown {
  q?: string;
  found: Found;
  marks: Span[];
  place?: Place;
}

/** Makes an open document show what the address says: the marks of its search, the best passages, and the place. */
export class Finder {
  readonly #position = create('span', { role: 'status' });
  readonly #steps = [
    button({ 'aria-label': 'Previous match', title: 'Previous match (Shift+Enter)' }, icon(UP), () => this.#step(-1)),
    button({ 'aria-label': 'Next match', title: 'Next match (Enter)' }, icon(DOWN), () => this.#step(1)),
  ];
  readonly #retry = button({ hidden: '' }, 'Try again', () => this.#follow(currentAddress(), 'search'));
  readonly stepper = create('div', { class: 'stepper', hidden: '' }, this.#position, ...this.#steps, this.#retry);
  readonly bestPassages = create('aside', { id: 'best-passages', 'aria-label': 'Best passages', hidden: '' });
  readonly #frame: Frame;
  readonly #id: string;
  readonly #text: string;
  readonly #view: DocumentView;
  #shown?: Shown;
  /** The box has fetched these for its query already. */
  #passagesOfBox?: { query: string; passages: Passage[] };
  /** Whether the box still holds the last search. If so, Enter moves to the next match. */
  #isBoxUntouched = false;
  #request = new AbortController();
  #resting?: number;

  constructor(frame: Frame, { id, text }: { id: string; text: string }, view: DocumentView) {
    this.#text = text;
    this.#frame = frame;
    this.#id = id;
    this.#view = view;
  }

  /** Call once the text is in the page. */
  start(): void {
    const { box } = this.#frame;
    box.addEventListener('docqac-search', ({ detail }) => {
      this.#passagesOfBox = detail;
      dispatch({ type: 'search', q: detail.query });
      // If the document was edited after it was loaded, the server's offsets would mark the wrong words.
      if (!detail.passages.every(({ snippet, start }) => this.#text.startsWith(snippet, start))) location.reload();
    });
    box.addEventListener('keydown', (event) => this.#onBoxKey(event), { capture: true });
    for (const type of ['input', 'focus', 'click']) {
      box.addEventListener(type, () => {
        this.#isBoxUntouched = false;
      });
    }
    this.bestPassages.addEventListener('click', (event) => this.#onPassageClick(event));
    // The browser would restore a position in pixels, which sections that are not yet laid out make wrong.
    history.scrollRestoration = 'manual';
    addEventListener('scroll', () => {
      clearTimeout(this.#resting);
      this.#resting = window.setTimeout(() => this.#recordPlace(), REST_MS);
    });
    followAddress((address, cause) => this.#follow(address, cause));
  }

  async #follow(address: Address, cause: Cause): Promise<void> {
    const { q } = address;
    this.#request.abort();
    this.#request = new AbortController();
    const { signal } = this.#request;
    showQuery(this.#frame, address, cause);
    if (this.#shown && this.#shown.q === q && cause !== 'search') return this.#show(address, cause, this.#shown.found);
    this.#shown = undefined;
    try {
      const found = await this.#find(q, signal);
      signal.throwIfAborted();
      this.#list(q, found.passages);
      this.#show(address, cause, found);
    } catch (error) {
      if (signal.aborted) return;
      this.#list(q, []);
      this.#show({ at: address.at }, cause, { matches: [], passages: [] });
      this.#shown = undefined;
      this.#position.textContent = 'Search failed';
      this.#retry.hidden = false;
      if (failureIn(error).code === 'unauthorised') this.#frame.fail(error);
    }
  }

  async #find(q: string | undefined, signal: AbortSignal): Promise<Found> {
    if (q === undefined) return { matches: [], passages: [] };
    const ask = <Body>(path: string): Promise<Body> => this.#frame.api.get(path, { q, document: this.#id }, signal);
    const [matches, { passages }] = await Promise.all([
      ask<MatchesResponse>('matches'),
      this.#passagesOfBox?.query === q ? this.#passagesOfBox : ask<PassagesResponse>('passages'),
    ]);
    return { ...matches, passages };
  }

  #list(q: string | undefined, passages: Passage[]): void {
    this.#isBoxUntouched = true;
    this.stepper.hidden = q === undefined;
    const list = passageList(passages, {
      hrefOf: ({ start, end }) => hrefOf({ document: this.#id, q, passage: [start, end], view: currentAddress().view }),
    });
    this.bestPassages.replaceChildren(create('h2', {}, 'Best passages'), list);
    this.bestPassages.hidden = passages.length === 0;
    this.bestPassages.scrollTop = 0;
  }

  #show({ q, match, at, passage }: Address, cause: Cause, found: Found): void {
    const view = this.#view;
    // An address may be older than the text, or mistyped.
    if (at !== undefined && at > this.#text.length) at = undefined;
    if (passage && passage[1] > this.#text.length) passage = undefined;
    const marks = marksOf(found, passage);
    const place = placeOf({ match, at, passage }, marks, found.passages[0]);
    if (String(marks) !== String(this.#shown?.marks)) view.mark(marks);
    this.#shown = { q, found, marks, place };
    this.#showPosition(this.#shown);
    if (place?.index !== undefined) view.showMatch(place.index);
    else if (cause === 'scroll') view.leaveMatch();
    else if (place || cause === 'history') view.showOffset(place?.offset ?? 0);
    else this.#recordPlace();
  }

  #showPosition({ marks, place, found: { corrected } }: Shown): void {
    const count = formatNumber(marks.length);
    const total = marks.length === 1 ? '1 match' : `${marks.length > 0 ? count : 'No'} matches`;
    const position = place?.index === undefined ? total : `${formatNumber(place.index + 1)} of ${count}`;
    const text = corrected ? `${position} for “${corrected}”` : position;
    if (this.#position.textContent !== text) this.#position.textContent = text;
    for (const step of this.#steps) step.hidden = marks.length === 0;
    this.#retry.hidden = true;
  }

  /** The address keeps its place for as long as that is on screen. */
  #recordPlace(): void {
    if (!this.#shown || !this.#view.element.isConnected || this.#view.shows(this.#shown.place?.offset ?? 0)) return;
    dispatch({ type: 'scroll', at: this.#view.readingOffset() });
  }

  #step(by: 1 | -1): void {
    this.#recordPlace();
    const { marks = [], place = { offset: 0 } } = this.#shown ?? {};
    if (marks.length > 0) dispatch({ type: 'step', match: stepFrom(place, marks, by) + 1 });
  }

  #onBoxKey(event: KeyboardEvent): void {
    if (event.key.startsWith('Arrow')) this.#isBoxUntouched = false;
    if (event.key !== 'Enter' || !this.#isBoxUntouched || this.#frame.box.value !== this.#shown?.q) return;
    event.stopPropagation();
    this.#step(event.shiftKey ? -1 : 1);
  }

  #onPassageClick(event: MouseEvent): void {
    const { passage } = parseAddress((event.target as Element).closest('a')?.search ?? '');
    if (!passage || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    dispatch({ type: 'choose', passage });
  }
}

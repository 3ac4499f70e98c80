import type { SearchHit, SearchResponse } from '../../core/wire.js';
import { failureIn } from '../shared/api.js';
import { counted, create, formatNumber } from '../shared/dom.js';
import { passageList } from '../shared/passage-list.js';
import type { Address } from './address.js';
import { type Facets, facetGroups, fetchFacets } from './facets.js';
import { button, type Frame } from './frame.js';
import { type Cause, hrefOf } from './navigation.js';
import { Pager } from './pager.js';

const PAGE_SIZE = 10;
/** The server's limit on how far a search can be paged. */
const LAST_PAGE = 10_000 / PAGE_SIZE;

type Search = { q: string; filter: string[]; page: number };

function hitOf({ document, title, passages }: SearchHit, q: string): HTMLElement {
  return create(
    'li',
    {},
    create('h2', {}, create('a', { href: hrefOf({ document, q }) }, create('bdi', {}, title))),
    title !== document && create('p', { class: 'file' }, create('bdi', {}, document)),
    passageList(passages, { hrefOf: ({ start, end }) => hrefOf({ document, q, passage: [start, end] }) }),
  );
}

function summaryOf({ total, isTotalLowerBound, hits, corrected }: SearchResponse, { q, filter, page }: Search): string {
  if (total === 0) return filter.length > 0 ? 'Take a filter off to search more documents.' : '';
  const first = (page - 1) * PAGE_SIZE + 1;
  const range = hits.length < total ? `${formatNumber(first)}–${formatNumber(first + hits.length - 1)} of ` : '';
  const amount = `${range}${isTotalLowerBound ? 'at least ' : ''}${counted(total, 'document')}`;
  return corrected ? `${amount}. You searched for “${q}”.` : amount;
}

/** One page of the documents that match a search of the whole collection, with the filters that can narrow it. */
export class Results {
  readonly #title = create('h1', { tabindex: -1 });
  readonly #summary = create('p', { class: 'total', role: 'status' });
  readonly #filtersLabel = create('summary');
  readonly #filters = create('details', { class: 'facets', hidden: '' });
  readonly #hits = create('ol', { class: 'hits' });
  readonly #pager = new Pager('Pages of results');
  readonly element = create(
    'section',
    { class: 'results', hidden: '' },
    this.#title,
    this.#summary,
    this.#filters,
    this.#hits,
    this.#pager.element,
  );
  readonly #frame: Frame;
  #request = new AbortController();

  constructor(frame: Frame) {
    this.#frame = frame;
    this.#filters.open = matchMedia('(width >= 72rem)').matches;
  }

  async follow(address: Address, cause: Cause): Promise<void> {
    const { q, filter = [], page = 1 } = address;
    this.#request.abort();
    this.#request = new AbortController();
    const { signal } = this.#request;
    this.element.hidden = q === undefined;
    if (q === undefined) return this.#showNothing('');
    this.element.ariaBusy = 'true';
    try {
      const [answer, shownPage] = await this.#search({ q, filter, page: Math.min(page, LAST_PAGE) }, signal);
      const facets = await fetchFacets(this.#frame.api, { q, filter, hits: answer.hits }, signal);
      signal.throwIfAborted();
      this.#show({ q, filter, page: shownPage }, answer, facets);
      if (cause !== 'history' && cause !== 'load') scrollTo(0, 0);
      if (cause === 'turn') this.#title.focus({ preventScroll: true });
    } catch (error) {
      if (signal.aborted) return;
      const { code, message } = failureIn(error);
      if (code === 'unauthorised') return this.#frame.fail(error);
      if (code === 'not_found') return this.#showNothing('There are no documents here yet');
      const retry = button({ class: 'primary' }, 'Try again', () => this.follow(address, cause));
      this.#showNothing('Search failed', message, retry);
    }
    this.element.ariaBusy = null;
  }

  /** An address may name a page that no longer exists. The last one is then shown. */
  async #search({ q, filter, page }: Search, signal: AbortSignal): Promise<[SearchResponse, page: number]> {
    const parameters = { q, filter, from: (page - 1) * PAGE_SIZE, size: PAGE_SIZE };
    const answer = await this.#frame.api.get<SearchResponse>('search', parameters, signal);
    const last = Math.max(1, Math.ceil(answer.total / PAGE_SIZE));
    return page > last ? this.#search({ q, filter, page: last }, signal) : [answer, page];
  }

  #show(search: Search, answer: SearchResponse, facets: Facets): void {
    const { q, filter, page } = search;
    const { total, hits, corrected } = answer;
    const lead = total === 0 ? 'Nothing matches ' : corrected ? 'Showing results for ' : 'Results for ';
    this.#title.replaceChildren(lead, create('q', {}, corrected ?? q));
    this.#summary.textContent = summaryOf(answer, search);
    this.#hits.replaceChildren(...hits.map((hit) => hitOf(hit, corrected ?? q)));
    this.#showFilters(facetGroups(facets, filter, total), filter.length);
    const hasNext = page * PAGE_SIZE < total && page < LAST_PAGE;
    this.#pager.show(page > 1 && { type: 'turn', page: page - 1 }, hasNext && { type: 'turn', page: page + 1 });
  }

  #showFilters(groups: HTMLElement[], chosen: number): void {
    const focused = this.#filters.querySelector<HTMLInputElement>('input:focus')?.value;
    this.#filtersLabel.textContent = chosen > 0 ? `Filters (${chosen})` : 'Filters';
    this.#filters.replaceChildren(this.#filtersLabel, ...groups);
    this.#filters.hidden = groups.length === 0;
    [...this.#filters.querySelectorAll('input')].find(({ value }) => value === focused)?.focus({ preventScroll: true });
  }

  #showNothing(title: string, ...explanation: (string | Node)[]): void {
    this.#title.textContent = title;
    this.#summary.replaceChildren(...explanation);
    this.#hits.replaceChildren();
    this.#showFilters([], 0);
    this.#pager.show(false, false);
    this.element.ariaBusy = null;
  }
}

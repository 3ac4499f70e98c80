import type { PassagesResponse, SuggestResponse } from '../../core/wire.js';
import { type Api, failureIn, queryString } from '../shared/api.js';
import { create } from '../shared/dom.js';
import { passageList } from '../shared/passage-list.js';
import { httpBackend } from '../suggest/backend.js';
import { action, card, note, quoted } from './parts.js';

/** A search to try, in one document or in all. */
export interface Trial {
  query: string;
  document?: string;
}

type Answer = Pick<SuggestResponse, 'suggestions'> & Pick<PassagesResponse, 'passages' | 'corrected'>;

const SHOWN = { suggestions: 5, passages: 3 };
/** A change takes up to five seconds to reach every server, so the trial is repeated after these pauses. */
const REPEAT_AFTER_MS = [1000, 1500, 3000];

/** The readers' search box, with what it suggests and finds kept on show. Nothing that is tried here is logged. */
export class LiveSearch {
  readonly #box = create('docqac-suggest', { label: 'Search as a reader would' });
  readonly #scope = create('div');
  readonly #answer = create('div', { 'aria-live': 'polite' });
  /** Says what was last changed. It stands here, beside the effect. */
  readonly status = create('div', { class: 'status', role: 'status', tabindex: -1 });
  readonly element = card('Try a search', this.#box, this.#scope, this.status, this.#answer);
  #trial: Trial = { query: '' };
  #shown = '';
  #asking = new AbortController();

  constructor(
    private readonly api: Api,
    private readonly collection: string,
  ) {
    this.#box.addEventListener('docqac-search', ({ detail }) => this.try({ ...this.#trial, query: detail.query }));
    this.#box.addEventListener('docqac-clear', () => this.try({ ...this.#trial, query: '' }));
    this.try(this.#trial);
  }

  try(trial: Trial, pausesMs: number[] = []): void {
    const { query, document } = trial;
    if (document !== this.#trial.document || !this.#box.isConnected)
      this.#box.backend = { ...httpBackend(this.api, { document }), logSearch: async () => {} };
    this.#trial = trial;
    if (this.#box.value !== query) this.#box.value = query;
    const widen = action('Search all documents', () => {
      this.try({ query });
      this.#box.focus();
    });
    this.#scope.replaceChildren(document ? note('In ', create('bdi', {}, document), widen) : '');
    this.#asking.abort();
    this.#asking = new AbortController();
    if (query) this.#ask(trial, pausesMs, this.#asking.signal);
    else this.#show('', note('Type here, or choose a search from a list. What you try is not counted.'));
  }

  showChange(trial: Trial = this.#trial): void {
    this.try(trial, REPEAT_AFTER_MS);
  }

  async #ask(trial: Trial, pausesMs: number[], signal: AbortSignal): Promise<void> {
    const asked = { q: trial.query, document: trial.document };
    try {
      for (const pauseMs of [0, ...pausesMs]) {
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
        const [{ suggestions }, { passages, corrected }] = await Promise.all([
          this.api.get<SuggestResponse>('suggest', { ...asked, size: SHOWN.suggestions }, signal),
          this.api.get<PassagesResponse>('passages', { ...asked, size: SHOWN.passages }, signal),
        ]);
        signal.throwIfAborted();
        const key = JSON.stringify([asked, suggestions.map(({ text }) => text), passages]);
        this.#show(key, ...this.#viewOf(trial.query, { suggestions, passages, corrected }));
      }
    } catch (error) {
      if (!signal.aborted) this.#show('', create('p', { class: 'problem' }, failureIn(error).message));
    }
  }

  /** An answer that is already on show is left alone, or a screen reader would read it again. */
  #show(key: string, ...content: Node[]): void {
    if (!key || key !== this.#shown) this.#answer.replaceChildren(...content);
    this.#shown = key;
  }

  #viewOf(q: string, { suggestions, passages, corrected }: Answer): Node[] {
    const rows = suggestions.map(({ text }) => create('li', {}, create('bdi', {}, text)));
    const found = passageList(passages, {
      hrefOf: ({ document, start, end }) =>
        `./?${queryString({ collection: this.collection, document, q, passage: `${start}-${end}` })}`,
      titleOf: ({ title, document }) => title ?? document,
    });
    return [
      create('h3', {}, 'Suggestions'),
      rows.length > 0 ? create('ol', { class: 'suggested' }, ...rows) : note('No suggestions.'),
      create('h3', {}, 'Results', corrected && ' for ', corrected && quoted(corrected)),
      passages.length > 0 ? found : note('Nothing found.'),
    ];
  }
}

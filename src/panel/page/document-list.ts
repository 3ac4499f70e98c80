import type { DocumentListResponse, DocumentSummary } from '../../core/wire.js';
import { failureIn } from '../shared/api.js';
import { counted, create } from '../shared/dom.js';
import { STATE_NAMES } from './address.js';
import { button, pollPause } from './frame.js';
import { hrefOf } from './navigation.js';

const isPending = ({ state, error }: DocumentSummary): boolean =>
  !error && (state === 'queued' || state === 'suggestible');

function rowOf({ id, title = id, state, words, error }: DocumentSummary): HTMLElement {
  const details = create(
    'p',
    {},
    title !== id && create('bdi', {}, id),
    words !== undefined && create('span', {}, counted(words, 'word')),
    state === 'failed' && create('span', { class: 'problem' }, error?.message),
  );
  return create(
    'li',
    {},
    create('a', { href: hrefOf({ document: id }) }, create('bdi', {}, title)),
    create('span', { class: `state ${state}` }, STATE_NAMES[state]),
    details,
  );
}

/** A fault that leaves documents searchable, such as a missing model, affects them all alike, so it is shown once. */
function noteOn(documents: DocumentSummary[]): string {
  if (documents.length === 0) return 'There are no documents here yet.';
  return documents.find(({ state, error }) => error && state !== 'failed')?.error?.message ?? '';
}

/** One page of documents at a time, kept up to date while any of them is being ingested. */
export class DocumentList {
  readonly #rows = create('ul', { class: 'documents' });
  readonly #note = create('p', { class: 'note', role: 'status' });
  readonly #previous = button({}, 'Previous', () => this.#turnTo(this.#cursors.slice(0, -1)));
  readonly #next = button({}, 'Next', () => this.#turnTo([...this.#cursors, this.#page.next as string]));
  readonly #pager = create('nav', { class: 'pager', 'aria-label': 'Pages of documents' }, this.#previous, this.#next);
  readonly element = create('div', {}, this.#rows, this.#note, this.#pager);
  readonly #fetchPage: (after?: string) => Promise<DocumentListResponse>;
  /** The cursors that led to the current page. */
  #cursors: string[] = [];
  #page: DocumentListResponse = { documents: [] };
  #latestRequest = 0;

  constructor(first: DocumentListResponse, fetchPage: (after?: string) => Promise<DocumentListResponse>) {
    this.#fetchPage = fetchPage;
    this.#show(first);
    this.#pollIfPending();
  }

  refresh(): Promise<void> {
    return this.#turnTo(this.#cursors);
  }

  async #turnTo(cursors: string[]): Promise<void> {
    const request = ++this.#latestRequest;
    try {
      const page = await this.#fetchPage(cursors.at(-1));
      if (request !== this.#latestRequest) return;
      if (cursors !== this.#cursors) scrollTo(0, 0);
      this.#cursors = cursors;
      this.#show(page);
    } catch (error) {
      this.#note.textContent = failureIn(error).message;
    }
    if (request === this.#latestRequest) this.#pollIfPending();
  }

  async #pollIfPending(): Promise<void> {
    const request = this.#latestRequest;
    if (this.#page.documents.length > 0 && !this.#page.documents.some(isPending)) return;
    await pollPause();
    if (request === this.#latestRequest && this.element.isConnected) this.refresh();
  }

  #show(page: DocumentListResponse): void {
    this.#page = page;
    // Only a row that has changed is replaced, so that a poll does not take the focus away.
    for (const [n, row] of page.documents.map(rowOf).entries()) {
      const shown = this.#rows.children[n];
      if (!shown) this.#rows.append(row);
      else if (!shown.isEqualNode(row)) shown.replaceWith(row);
    }
    for (const surplus of [...this.#rows.children].slice(page.documents.length)) surplus.remove();
    this.#note.textContent = noteOn(page.documents);
    this.#previous.disabled = this.#cursors.length === 0;
    this.#next.disabled = page.next === undefined;
    this.#pager.hidden = this.#previous.disabled && this.#next.disabled;
  }
}

import type { DocumentListResponse, DocumentSummary } from '../../core/wire.js';
import { type Api, failureIn } from '../shared/api.js';
import { counted, create } from '../shared/dom.js';
import { type Address, STATE_NAMES } from './address.js';
import { DocumentRow, type RowActions } from './document-row.js';
import { documentPath, type Frame, notify, pollPause } from './frame.js';
import { type Cause, currentAddress, dispatch } from './navigation.js';
import { Pager } from './pager.js';

const PAGE_SIZE = 20;
/** A name is looked for once typing has paused for this long. */
const TYPING_MS = 200;

const isPending = ({ state, error }: DocumentSummary): boolean =>
  !error && (state === 'queued' || state === 'suggestible');

/** The page that an address names. A collection that has had no write yet is shown as an empty one. */
export async function fetchDocuments(api: Api, address: Address, signal?: AbortSignal): Promise<DocumentListResponse> {
  const ask = (after?: string, total?: string): Promise<DocumentListResponse> =>
    api.get('documents', { name: address.name, state: address.state, after, total, size: PAGE_SIZE }, signal);
  try {
    let page = await ask(address.after?.at(-1), 'true');
    // The server looks through only so many documents for one request.
    while (page.documents.length === 0 && page.next) page = { ...page, next: undefined, ...(await ask(page.next)) };
    return page;
  } catch (error) {
    if (failureIn(error).code === 'not_found') return { documents: [], total: 0 };
    throw error;
  }
}

/** A fault that leaves documents searchable, such as a missing model, affects them all alike, so it is shown once. */
function noteOn(documents: DocumentSummary[], isNarrowed: boolean): string {
  if (documents.length === 0) return isNarrowed ? 'No document matches.' : 'There are no documents here yet.';
  return documents.find(({ state, error }) => error && state !== 'failed')?.error?.message ?? '';
}

/** The page of documents that the address names, kept up to date while any of them is being ingested. */
export class DocumentList {
  readonly #name = create('input', {
    type: 'search',
    placeholder: 'Find by name',
    'aria-label': 'Find by name',
    maxlength: 512,
  });
  readonly #state = create(
    'select',
    { 'aria-label': 'State' },
    create('option', { value: '' }, 'Any state'),
    ...Object.entries(STATE_NAMES).map(([value, name]) => create('option', { value }, name)),
  );
  readonly #total = create('span', { role: 'status' });
  readonly #controls = create('div', { class: 'list-controls' }, this.#name, this.#state, this.#total);
  readonly #list = create('ul', { class: 'documents' });
  readonly #note = create('p', { class: 'note', role: 'status' });
  readonly #pager = new Pager('Pages of documents');
  readonly element = create('div', {}, this.#controls, this.#list, this.#note, this.#pager.element);
  readonly #frame: Frame;
  readonly #actions?: RowActions;
  #rows = new Map<string, DocumentRow>();
  #request = new AbortController();
  #typing?: number;

  constructor(frame: Frame, mayChange: boolean) {
    this.#frame = frame;
    if (mayChange) this.#actions = { retry: (id) => this.#retry(id), remove: (id) => this.#remove(id) };
    this.#state.addEventListener('change', () => this.#narrow());
    this.#name.addEventListener('input', () => {
      clearTimeout(this.#typing);
      this.#typing = window.setTimeout(() => this.#narrow(), TYPING_MS);
    });
  }

  /** `known` is the address's page, where it has been fetched already. */
  async follow(address: Address, cause: Cause, known?: DocumentListResponse): Promise<void> {
    if (cause !== 'narrow') [this.#name.value, this.#state.value] = [address.name ?? '', address.state ?? ''];
    await this.refresh(known);
    if (cause === 'turn') scrollTo(0, 0);
  }

  async refresh(known?: DocumentListResponse): Promise<void> {
    this.#request.abort();
    this.#request = new AbortController();
    const { signal } = this.#request;
    const address = currentAddress();
    if (address.q !== undefined) return;
    try {
      const page = known ?? (await fetchDocuments(this.#frame.api, address, signal));
      signal.throwIfAborted();
      const { after = [], name, state } = address;
      if (page.documents.length === 0 && after.length > 0) return dispatch({ type: 'retreat' });
      this.#show(page, address);
      const awaitsFirst = page.documents.length === 0 && !name && !state;
      if (!awaitsFirst && !page.documents.some(isPending)) return;
    } catch (error) {
      if (signal.aborted) return;
      const { code, message } = failureIn(error);
      if (code === 'unauthorised') return this.#frame.fail(error);
      this.#note.textContent = message;
      if (code === 'invalid_input' || code === 'forbidden') return;
    }
    this.#poll(signal);
  }

  async #poll(signal: AbortSignal): Promise<void> {
    await pollPause();
    if (!signal.aborted && this.element.isConnected) this.refresh();
  }

  #narrow(): void {
    clearTimeout(this.#typing);
    const state = (this.#state.value || undefined) as Address['state'];
    if (currentAddress().q === undefined)
      dispatch({ type: 'narrow', name: this.#name.value.trim() || undefined, state });
  }

  #retry(id: string): Promise<void> {
    const headers = { 'content-type': 'application/json' };
    return this.#change(this.#frame.api.send('retry', { method: 'POST', headers, body: JSON.stringify({ id }) }));
  }

  async #remove(id: string): Promise<void> {
    if (!confirm(`Remove “${id}”, and the searches that were made in it? This cannot be undone.`)) return;
    await this.#change(this.#frame.api.send(documentPath(id), { method: 'DELETE' }));
  }

  async #change(request: Promise<unknown>): Promise<void> {
    await request.catch((error) => notify(failureIn(error).message));
    await this.refresh();
  }

  #show({ documents, next, total = 0, isTotalLowerBound }: DocumentListResponse, address: Address): void {
    const { after = [], name, state } = address;
    const isNarrowed = Boolean(name || state);
    this.#showRows(documents);
    const amount = `${isTotalLowerBound ? 'At least ' : ''}${counted(total, 'document')}`;
    if (this.#total.textContent !== amount) this.#total.textContent = amount;
    this.#controls.hidden = documents.length === 0 && !isNarrowed;
    this.#note.textContent = noteOn(documents, isNarrowed);
    this.#pager.show(
      after.length > 0 && { type: 'turn', after: after.slice(0, -1) },
      next !== undefined && { type: 'turn', after: [...after, next] },
    );
  }

  /** A row that stays is never moved, which would take the focus from it. If the focused row goes, its successor gets it. */
  #showRows(documents: DocumentSummary[]): void {
    const before = this.#rows;
    const focused = [...before.values()].findIndex(({ element }) => element.contains(document.activeElement));
    this.#rows = new Map(documents.map(({ id }) => [id, before.get(id) ?? new DocumentRow(id, this.#actions)]));
    for (const [id, { element }] of before) if (!this.#rows.has(id)) element.remove();
    const rows = [...this.#rows.values()];
    for (const [n, row] of rows.entries()) {
      row.show(documents[n]);
      const there = this.#list.children.item(n);
      if (there !== row.element) this.#list.insertBefore(row.element, there);
    }
    if (focused >= 0 && !this.#list.contains(document.activeElement)) (rows[focused] ?? rows.at(-1))?.link.focus();
  }
}

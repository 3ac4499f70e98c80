import type { Failure } from '../../core/errors.js';
import type { Mode, Passage, Suggestion } from '../../core/wire.js';
import { failureIn } from '../shared/api.js';
import { afterPaint } from '../shared/dom.js';
import type { Backend } from './backend.js';
import { Effort } from './effort.js';
import { LookAhead } from './look-ahead.js';
import { type Messages, noticeFor } from './messages.js';
import { keepingSelected } from './rows.js';
import type { Popup, View } from './view.js';

/** What the combobox needs from the element around it. */
export interface Host {
  backend(): Backend;
  messages(): Messages;
  size(): number;
  /** Whether a whole collection is searched, as far as the element knows. */
  isCollection(): boolean;
  onSearch(query: string, passages: Passage[]): void;
  onClear(): void;
  onError(failure: Failure): void;
}

/** The server's limit. */
const MOST_ROWS = 50;
const INDEXING_RETRY_MS = 1000;
/** Safari sends the Enter that ends a composition after `compositionend`, with only this code to tell. */
const IME_KEY_CODE = 229;
/** With Ctrl or Cmd, these move the caret or edit the text of a field. */
const EDITING_KEY = /^(Arrow.+|Home|End|Backspace|Delete|Insert|[acvxyz])$/i;

const textsOf = (rows: Suggestion[]): string => rows.map(({ text }) => text).join('\n');

/** The behaviour of the search box: keys, pointers, and the requests that they cause. */
export class Combobox {
  readonly #view: View;
  readonly #host: Host;
  readonly #lookAhead = new LookAhead((typed, signal) => this.#ask(typed, 'instant', signal));
  readonly #effort = new Effort();
  #popup?: Popup;
  #selected = -1;
  /** The row under the pointer keeps its place in a later answer, but it is not what Enter searches for. */
  #pointed = -1;
  /** Without this, Tab could go on completing and never leave the box. */
  #hasTypedSinceTab = false;
  /** Set if the window lost the focus while the box had it. Returning to the window must not reopen the list. */
  #keptFocus = false;
  #suggesting = new AbortController();
  #searching = new AbortController();

  constructor(view: View, host: Host) {
    this.#view = view;
    this.#host = host;
    const { input, list, popup, clearButton } = view;
    input.addEventListener('focus', () => this.#keptFocus || this.suggest());
    input.addEventListener('click', () => this.#popup || this.suggest());
    input.addEventListener('blur', () => {
      this.#keptFocus = view.hasFocus;
      this.close();
    });
    input.addEventListener('input', () => this.#onInput());
    input.addEventListener('keydown', (event) => this.#onKey(event));
    list.addEventListener('pointermove', (event) => {
      this.#pointed = view.rowAt(event);
    });
    list.addEventListener('pointerdown', (event) => this.#select(view.rowAt(event)));
    list.addEventListener('mouseleave', () => {
      this.#pointed = -1;
    });
    list.addEventListener('click', (event) => view.rowAt(event) >= 0 && this.#search(view.rowAt(event)));
    clearButton.addEventListener('click', () => {
      input.value = '';
      input.focus();
      this.#onInput();
    });
    for (const part of [popup, clearButton]) part.addEventListener('mousedown', (event) => event.preventDefault());
  }

  /** Shows the instant answer for the text in the box, then the guided one. */
  async suggest(onOpen?: () => void): Promise<void> {
    this.#suggesting.abort();
    this.#suggesting = new AbortController();
    const { signal } = this.#suggesting;
    const typed = this.#view.input.value;
    this.#select(-1);
    this.#pointed = -1;
    try {
      const instant = await this.#lookAhead.answer(typed, signal);
      this.#showRows(typed, instant, signal);
      onOpen?.();
      await afterPaint();
      signal.throwIfAborted();
      this.#lookAhead.foresee(typed, instant);
      // The instant answer stands if the guided one fails.
      const guided = await this.#ask(typed, 'guided', signal).catch(() => instant);
      if (textsOf(guided) !== textsOf(instant)) this.#showRows(typed, guided, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#showFailure(error);
      if (failureIn(error).code === 'still_indexing')
        setTimeout(() => signal.aborted || this.suggest(), INDEXING_RETRY_MS);
    }
  }

  close(): void {
    this.#suggesting.abort();
    this.#lookAhead.drop();
    this.#show(undefined);
  }

  /** Closes, and drops a search that is on its way. */
  reset(): void {
    this.#searching.abort();
    this.close();
  }

  async #ask(q: string, mode: Mode, signal: AbortSignal): Promise<Suggestion[]> {
    const size = Math.min(MOST_ROWS, Math.max(1, Math.floor(this.#host.size())));
    return (await this.#host.backend().suggest({ q, mode, size }, signal)).suggestions;
  }

  #showRows(typed: string, suggestions: Suggestion[], signal: AbortSignal): void {
    signal.throwIfAborted();
    const rows = keepingSelected(
      this.#popup?.rows ?? [],
      this.#selected < 0 ? this.#pointed : this.#selected,
      suggestions,
    );
    this.#show({ typed, rows, notice: rows.length === 0 && typed.trim() ? 'noSuggestions' : undefined });
  }

  /** The only place where a search is logged: pausing, browsing the rows and completing with Tab log nothing. */
  async #search(index: number): Promise<void> {
    const row = this.#popup?.rows[index];
    const { value } = this.#view.input;
    const query = (row?.text ?? value).trim();
    if (!query) return;
    const effort = this.#effort.finish(value, row && index + 1);
    this.reset();
    this.#searching = new AbortController();
    const { signal } = this.#searching;
    const backend = this.#host.backend();
    this.#view.input.value = query;
    // The next letter then starts a new query.
    this.#view.input.setSelectionRange(0, query.length);
    try {
      const { passages } = await backend.passages(query, signal);
      signal.throwIfAborted();
      backend.logSearch(query, { ...effort, results: passages.length }).catch(() => {});
      if (passages.length === 0) this.#show({ typed: query, rows: [], notice: 'noPassages' });
      else this.#view.announce(this.#host.messages().announcePassages(passages.length));
      this.#host.onSearch(query, passages);
    } catch (error) {
      if (!signal.aborted) this.#showFailure(error);
    }
  }

  #onInput(): void {
    this.#effort.edit(this.#view.input.value);
    this.#hasTypedSinceTab = this.#view.input.value.trim() !== '';
    if (this.#view.input.value === '') this.#clear();
    this.suggest();
  }

  #onKey(event: KeyboardEvent): void {
    const isComposing = event.isComposing || event.keyCode === IME_KEY_CODE;
    const isHandled = !isComposing && this.#handleKey(event);
    if (isHandled) event.preventDefault();
    // Outside the shadow root a key does not seem to come from a text field, so the host's shortcuts would take it.
    const isShortcut = (event.ctrlKey || event.metaKey) && !EDITING_KEY.test(event.key);
    const isForHost = isShortcut || event.key === 'Tab' || event.key === 'Escape';
    if (isComposing || isHandled || !isForHost) event.stopPropagation();
  }

  /** Returns false if the browser should handle the key. */
  #handleKey({ key, altKey, shiftKey }: KeyboardEvent): boolean {
    switch (key) {
      case 'ArrowDown':
        this.#whenOpen(() => altKey || this.#move(1));
        return true;
      case 'ArrowUp':
        if (altKey) this.close();
        else this.#whenOpen(() => this.#move(-1));
        return true;
      case 'Enter':
        this.#search(this.#selected);
        return true;
      case 'Tab':
        return !shiftKey && this.#complete();
      case 'Escape':
        return this.#escape();
      default:
        if (/^(Arrow|Home|End)/.test(key)) this.#select(-1);
        return false;
    }
  }

  #whenOpen(action: () => void): void {
    if (this.#popup?.rows.length) action();
    else this.suggest(action);
  }

  /** Wraps round at both ends. */
  #move(step: number): void {
    const count = this.#popup?.rows.length;
    if (!count) return;
    const from = this.#selected < 0 && step < 0 ? count : this.#selected;
    this.#select((from + step + count) % count);
    this.#view.scrollTo(this.#selected);
  }

  #complete(): boolean {
    const { input } = this.#view;
    const isCurrent = this.#hasTypedSinceTab && this.#popup?.typed === input.value;
    const index = isCurrent ? Math.max(0, this.#selected) : this.#selected;
    const row = this.#popup?.rows[index];
    if (!row || row.text === input.value) return false;
    this.#effort.complete(input.value, row.text, index + 1);
    input.value = row.text;
    this.#hasTypedSinceTab = false;
    this.suggest();
    return true;
  }

  #escape(): boolean {
    const { input, popup } = this.#view;
    const wasOpen = !popup.hidden;
    this.close();
    if (wasOpen || input.value === '') return wasOpen;
    input.value = '';
    this.#clear();
    return true;
  }

  #clear(): void {
    this.#searching.abort();
    this.#host.onClear();
  }

  #showFailure(error: unknown): void {
    const failure = failureIn(error);
    this.#show({ typed: '', rows: [], notice: noticeFor(failure.code, this.#host.isCollection()) });
    this.#host.onError(failure);
  }

  #show(popup: Popup | undefined): void {
    // The popup opens only while the box has the focus. Otherwise no blur event would ever close it.
    this.#popup = this.#view.hasFocus ? popup : undefined;
    this.#view.show(this.#popup, this.#host.messages());
    this.#select(this.#popup?.rows[this.#selected] ? this.#selected : -1);
  }

  #select(index: number): void {
    this.#selected = index;
    this.#view.select(index);
  }
}

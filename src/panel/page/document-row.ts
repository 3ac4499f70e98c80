import type { DocumentSummary } from '../../core/wire.js';
import { counted, create } from '../shared/dom.js';
import { STATE_NAMES } from './address.js';
import { button } from './frame.js';
import { hrefOf } from './navigation.js';

export interface RowActions {
  retry(id: string): void;
  remove(id: string): void;
}

/** One document in the list. It is changed in place, so that its link and its buttons keep the focus. */
export class DocumentRow {
  readonly element: HTMLElement;
  readonly link: HTMLElement;
  readonly #title = create('bdi');
  readonly #state = create('span');
  readonly #details = create('p');
  readonly #retry?: HTMLElement;

  /** Only an admin has `actions`. */
  constructor(id: string, actions?: RowActions) {
    const named = (verb: string, act: (id: string) => void): HTMLElement =>
      button({ 'aria-label': `${verb} ${id}` }, verb, () => act(id));
    this.link = create('a', { href: hrefOf({ document: id }) }, this.#title);
    this.#retry = actions && named('Retry', actions.retry);
    const buttons = actions && create('div', { class: 'actions' }, this.#retry, named('Remove', actions.remove));
    this.element = create('li', {}, this.link, this.#state, this.#details, buttons);
  }

  show({ id, title = id, state, words, error, canRetry }: DocumentSummary): void {
    const stillServes = words === undefined ? '' : ' The earlier text is still in use.';
    const details = create(
      'p',
      {},
      title !== id && create('bdi', {}, id),
      words !== undefined && create('span', {}, counted(words, 'word')),
      state === 'failed' && create('span', { class: 'problem' }, error?.message, stillServes),
    );
    if (!details.isEqualNode(this.#details)) this.#details.replaceChildren(...details.childNodes);
    if (this.#title.textContent !== title) this.#title.textContent = title;
    this.#state.className = `state ${state}`;
    this.#state.textContent = STATE_NAMES[state];
    if (!canRetry && this.#retry === document.activeElement) this.link.focus();
    this.#retry?.toggleAttribute('hidden', !canRetry);
  }
}

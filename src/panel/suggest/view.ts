import type { Suggestion } from '../../core/wire.js';
import { create, formatNumber, icon, setAttributes, styledShadow } from '../shared/dom.js';
import type { Messages, Notice } from './messages.js';
import { typedSpan } from './rows.js';
import css from './view.css';

/** What the popup holds. It is closed while there is none. */
export interface Popup {
  /** The text that the rows complete. */
  typed: string;
  rows: Suggestion[];
  notice?: Notice;
}

const MAGNIFIER = 'M14.5 9a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0Zm-1.5 4 4 4';
const CROSS = 'm6 6 8 8m0-8-8 8';
/** The server's limit on a prefix. */
const MAX_LENGTH = 2000;
/** A screen reader should speak once typing pauses, not for each key. */
const ANNOUNCE_AFTER_MS = 400;

function optionOf({ text, count }: Suggestion, index: number, typed: string, messages: Messages): HTMLElement {
  const [start, end] = typed.trim() ? typedSpan(text, typed) : [0, text.length];
  const bold = (part: string): HTMLElement | '' => part && create('b', {}, part);
  const label = count > 0 ? `${text}, ${messages.occurrences(count)}` : undefined;
  return create(
    'div',
    { role: 'option', id: `option-${index}`, part: 'option', 'aria-label': label },
    create('bdi', {}, bold(text.slice(0, start)), text.slice(start, end), bold(text.slice(end))),
    ' ',
    count > 0 && create('small', { part: 'count', title: messages.occurrences(count) }, formatNumber(count)),
  );
}

/** The element's shadow tree, with the combobox pattern's roles and states. */
export class View {
  readonly input = create('input', {
    part: 'input',
    role: 'combobox',
    'aria-autocomplete': 'list',
    'aria-controls': 'list',
    'aria-expanded': 'false',
    autocomplete: 'off',
    autocapitalize: 'off',
    autocorrect: 'off',
    spellcheck: 'false',
    inputmode: 'search',
    enterkeyhint: 'search',
    maxlength: MAX_LENGTH,
  });
  readonly clearButton = create('button', { type: 'button', tabindex: -1 }, icon(CROSS));
  readonly list = create('div', { role: 'listbox', id: 'list', tabindex: -1 });
  readonly #caption = create('div', { class: 'caption', 'aria-hidden': 'true' });
  readonly #notice = create('p', { part: 'notice' });
  readonly popup = create('div', { part: 'popup', hidden: '' }, this.#caption, this.list, this.#notice);
  readonly #announcer = create('div', { role: 'status' });
  #announcement?: number;

  constructor(host: Element) {
    const field = create('div', { part: 'field' }, icon(MAGNIFIER), this.input, this.clearButton);
    styledShadow(host, css, true).append(field, this.popup, this.#announcer);
  }

  /** Whether the box is the active element, even while the window is in the background. */
  get hasFocus(): boolean {
    return (this.input.getRootNode() as ShadowRoot).activeElement === this.input;
  }

  label(label: string, placeholder: string, messages: Messages): void {
    setAttributes(this.input, { 'aria-label': label, placeholder });
    setAttributes(this.clearButton, { 'aria-label': messages.clear });
  }

  show(popup: Popup | undefined, messages: Messages): void {
    const { typed = '', rows = [], notice } = popup ?? {};
    const isTopics = !typed.trim() && rows.length > 0;
    this.popup.hidden = rows.length === 0 && !notice;
    this.list.hidden = rows.length === 0;
    this.list.ariaLabel = isTopics ? messages.topics : messages.suggestions;
    this.list.replaceChildren(...rows.map((row, index) => optionOf(row, index, typed, messages)));
    this.input.ariaExpanded = String(rows.length > 0);
    this.#caption.textContent = isTopics ? messages.topics : '';
    this.#notice.textContent = notice ? messages[notice] : '';
    this.announce(rows.length > 0 ? messages.announceSuggestions(rows.length) : this.#notice.textContent);
  }

  /** -1 selects no row. */
  select(index: number): void {
    const options = [...this.list.children];
    for (const option of options) option.ariaSelected = String(option === options[index]);
    setAttributes(this.input, { 'aria-activedescendant': options[index]?.id });
  }

  scrollTo(index: number): void {
    this.list.children[index]?.scrollIntoView({ block: 'nearest' });
  }

  /** The row under a pointer event, or -1. */
  rowAt({ target }: Event): number {
    return [...this.list.children].findIndex((option) => option.contains(target as Node));
  }

  announce(text: string): void {
    clearTimeout(this.#announcement);
    this.#announcement = window.setTimeout(() => {
      this.#announcer.textContent = text;
    }, ANNOUNCE_AFTER_MS);
  }
}

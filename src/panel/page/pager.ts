import { create } from '../shared/dom.js';
import type { Action } from './address.js';
import { button } from './frame.js';
import { dispatch } from './navigation.js';

/** Previous and Next, each with the action that it stands for, or with none at an end. */
export class Pager {
  readonly element: HTMLElement;
  readonly #buttons = ['Previous', 'Next'].map((name, n) =>
    button({}, name, () => this.#actions[n] && dispatch(this.#actions[n])),
  );
  #actions: (Action | false)[] = [];

  constructor(label: string) {
    this.element = create('nav', { class: 'pager', 'aria-label': label, hidden: '' }, ...this.#buttons);
  }

  show(previous: Action | false, next: Action | false): void {
    this.#actions = [previous, next];
    for (const [n, each] of this.#buttons.entries()) each.disabled = !this.#actions[n];
    this.element.hidden = !previous && !next;
  }
}

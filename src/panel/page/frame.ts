import type { DocqacSuggestElement } from '../element.js';
import type { Api } from '../shared/api.js';
import { type Child, create } from '../shared/dom.js';
import type { Address } from './address.js';
import type { Cause } from './navigation.js';

/** The parts of the page that every view fills, and the server behind them. */
export interface Frame {
  api: Api;
  collection: string;
  box: DocqacSuggestElement;
  /** Shows the name of what is open. */
  place: HTMLElement;
  tools: HTMLElement;
  main: HTMLElement;
  /** Present while the tab holds a credential. */
  signOut?: HTMLElement;
  /** Replaces the view with the cause of an error, or with the sign-in form. */
  fail(error: unknown): void;
}

const POLL_MS = 1000;
const NOTICE_MS = 8000;

export const documentPath = (id: string): string => `documents/${encodeURIComponent(id)}`;

export function pollPause(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, POLL_MS));
}

/** `view` selects the layout in the style sheet. */
export function showView(
  frame: Frame,
  view: 'library' | 'reader' | 'message',
  title: string,
  ...content: Node[]
): void {
  document.title = `${title} · docqac`;
  document.body.className = view;
  frame.place.textContent = view === 'reader' ? title : 'docqac';
  frame.tools.replaceChildren(...(frame.signOut ? [frame.signOut] : []));
  frame.main.replaceChildren(...content);
}

export function showMessage(frame: Frame, title: string, explanation: string, ...rest: Child[]): void {
  const text = create('p', { role: 'status' }, explanation);
  showView(frame, 'message', title, create('div', {}, create('h1', {}, title), text, ...rest));
}

/** Shows a message for a few seconds, over whatever view is open. */
export function notify(message: string): void {
  const notice = create('p', { class: 'notice', role: 'alert' }, message);
  document.querySelector('.notice')?.remove();
  document.body.append(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

/**
 * Puts a query that did not come from the box into it, and takes the focus away, so that typing starts a new search.
 * What the reader has typed while the page was loading stays.
 */
export function showQuery({ box }: Frame, { q = '' }: Address, cause: Cause): void {
  if (box.value === q || !(cause === 'history' || (cause === 'load' && q))) return;
  box.value = q;
  box.blur();
}

export function button(attributes: Record<string, string>, content: Child, onClick: () => void): HTMLButtonElement {
  const element = create('button', { type: 'button', ...attributes }, content);
  element.addEventListener('click', onClick);
  return element;
}

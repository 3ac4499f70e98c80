import { type Child, create } from '../shared/dom.js';

export const formatPercent = new Intl.NumberFormat(undefined, { style: 'percent' }).format;

export const note = (...content: Child[]): HTMLElement => create('p', { class: 'note' }, ...content);

/** Users' text, which may run from right to left. */
export const quoted = (text: string): HTMLElement => create('q', {}, create('bdi', {}, text));

export const field = (label: string, control: HTMLElement): HTMLElement =>
  create('label', { class: 'field' }, label, control);

export function card(title: string, ...content: Child[]): HTMLElement {
  return create('section', { class: 'card', 'aria-label': title }, create('h2', {}, title), ...content);
}

export function action(text: Child, onClick: () => void, label?: string): HTMLButtonElement {
  const element = create('button', { type: 'button', 'aria-label': label }, text);
  element.addEventListener('click', onClick);
  return element;
}

export function table(headings: string[], ...rows: HTMLElement[]): HTMLElement {
  const head = create('tr', {}, ...headings.map((heading) => create('th', { scope: 'col' }, heading)));
  return create('table', {}, create('thead', {}, head), create('tbody', {}, ...rows));
}

export function tableRow(heading: Child[], ...cells: Child[]): HTMLElement {
  return create('tr', {}, create('th', { scope: 'row' }, ...heading), ...cells.map((cell) => create('td', {}, cell)));
}

/** The style sheet sizes the element by `--share`. A `style` attribute would need an allowance in the page's policy. */
export function sized(share: number, element: HTMLElement): HTMLElement {
  element.style.setProperty('--share', String(share));
  return element;
}

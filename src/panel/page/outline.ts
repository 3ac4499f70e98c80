import type { TextBlock } from '../../core/page-wire.js';
import { create, setAttributes } from '../shared/dom.js';
import { firstIndex } from '../shared/marks.js';

/** A longer outline shows only its top level and the branch that is being read. */
const LONGEST_UNFOLDED = 30;

/** A document's headings as nested lists, following the reader's position. */
export class Outline {
  readonly element: HTMLElement;
  readonly #headings: TextBlock[];
  readonly #links: HTMLElement[] = [];
  #current?: HTMLElement;

  /** The headings' levels start at 1 and skip none. `onChoose` is told if the heading's sections were folded away until now. */
  constructor(text: string, headings: TextBlock[], onChoose: (offset: number, wasFolded: boolean) => void) {
    this.#headings = headings;
    const root = create('ol', { class: headings.length > LONGEST_UNFOLDED ? 'folded' : undefined });
    const lastItems: HTMLElement[] = [];
    for (const { level, start, end } of headings) {
      const link = create('button', { type: 'button', dir: 'auto', value: start }, text.slice(start, end));
      const parent = lastItems[level - 1];
      const list = parent ? (parent.children[1] ?? parent.appendChild(create('ol'))) : root;
      lastItems[level] = list.appendChild(create('li', {}, link));
      this.#links.push(link);
    }
    root.addEventListener('click', ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) return;
      onChoose(Number(target.value), target.nextElementSibling?.checkVisibility() === false);
    });
    this.element = create('nav', { id: 'outline', 'aria-label': 'Outline' }, create('h2', {}, 'Outline'), root);
  }

  follow(offset: number): void {
    const link = this.#links[firstIndex(this.#headings, ({ start }) => start > offset) - 1];
    if (link === this.#current) return;
    this.#setCurrent(this.#current, false);
    this.#setCurrent(link, true);
    this.#current = link;
    this.scrollToCurrent();
  }

  /** This avoids `scrollIntoView`, which would interrupt the page's own scrolling. */
  scrollToCurrent(): void {
    if (!this.#current) return;
    const { scrollTop, clientHeight } = this.element;
    const { offsetTop, offsetHeight } = this.#current;
    if (offsetTop >= scrollTop && offsetTop + offsetHeight <= scrollTop + clientHeight) return;
    this.element.scrollTop = offsetTop - clientHeight / 3;
  }

  #setCurrent(link: HTMLElement | undefined, isCurrent: boolean): void {
    if (link) setAttributes(link, { 'aria-current': isCurrent ? 'location' : undefined });
    for (let item = link?.closest('li'); item; item = item.parentElement?.closest('li')) {
      item.classList.toggle('open', isCurrent);
    }
  }
}

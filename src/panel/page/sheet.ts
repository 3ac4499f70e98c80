import { icon } from '../shared/dom.js';
import { button, type Frame } from './frame.js';

/** On a narrow screen a side column is a sheet over the text, which a button opens. */
export class Sheet {
  readonly toggle: HTMLButtonElement;
  readonly #element: HTMLElement;

  constructor({ box }: Frame, element: HTMLElement, iconPath: string) {
    this.#element = element;
    const label = element.ariaLabel as string;
    const attributes = { class: 'sheet-toggle', 'aria-label': label, title: label, 'aria-controls': element.id };
    this.toggle = button(attributes, icon(iconPath), () => this.setOpen(this.toggle.ariaExpanded !== 'true'));
    this.setOpen(false);
    box.addEventListener('focus', () => this.setOpen(false));
    addEventListener('keydown', ({ key }) => key === 'Escape' && this.setOpen(false));
    addEventListener('click', (event) => {
      if (!event.composedPath().some((part) => part === element || part === this.toggle)) this.setOpen(false);
    });
  }

  setOpen(isOpen: boolean): void {
    this.toggle.ariaExpanded = String(isOpen);
    this.#element.classList.toggle('open', isOpen);
  }
}

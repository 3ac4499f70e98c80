import type { Span } from '../../core/document.js';

/** In pixels from the top of the window: just below where a chosen heading lands. */
export const READING_LINE = 110;

/** A way to show a document. Every place is an offset in its stored text, so one address serves all of them. */
export interface DocumentView {
  readonly element: HTMLElement;
  /** The spans are in reading order. */
  mark(matches: Span[]): void;
  showMatch(index: number): void;
  showOffset(offset: number): void;
  leaveMatch(): void;
  /** Whether an offset is on screen, or on its way there. */
  shows(offset: number): boolean;
  /** At the current match while it is on screen, or else roughly at the top of the window. */
  readingOffset(): number;
  /** Reports the reading offset now, and whenever it may have changed. */
  follow(listener: (offset: number) => void): void;
}

export function isOnScreen(element: Element | undefined): boolean {
  const { top = 0, bottom = 0 } = element?.getBoundingClientRect() ?? {};
  return bottom > 0 && top < innerHeight;
}

export function isInComfortableView(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return top > innerHeight * 0.2 && bottom < innerHeight * 0.8;
}

import { type Action, type Address, formatAddress, parseAddress, reduce } from './address.js';

/** `history`: the reader went Back or Forward. */
export type Cause = Action['type'] | 'load' | 'history';
type Listener = (address: Address, cause: Cause) => void;

/** Back undoes these. The others only amend the current entry. */
const UNDOABLE: Cause[] = ['search', 'clear', 'jump', 'filter', 'turn'];

const listeners: Listener[] = [];

export const currentAddress = (): Address => parseAddress(location.search);

/** A link within the collection that is open. */
export const hrefOf = (address: Address): string =>
  formatAddress({ collection: currentAddress().collection, ...address });

/** The only way in which the page changes its address. */
export function dispatch(action: Action): void {
  const { href } = new URL(formatAddress(reduce(currentAddress(), action)), location.href);
  if (href !== location.href) history[UNDOABLE.includes(action.type) ? 'pushState' : 'replaceState'](null, '', href);
  for (const listener of listeners) listener(currentAddress(), action.type);
}

/** Calls the listener now, and after each action or move through the history. */
export function followAddress(listener: Listener): void {
  listeners.push(listener);
  addEventListener('popstate', () => listener(currentAddress(), 'history'));
  listener(currentAddress(), 'load');
}

import { queryString } from '../shared/api.js';

/** What the page's URL says. */
export type Address = {
  collection?: string;
  document?: string;
  q?: string;
  /** The offset of the passage to show. */
  at?: string | number;
  /** `all` lists the documents even where there is only one. */
  view?: 'all';
};

export function currentAddress(): Address {
  return Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value !== ''));
}

/** A link within the collection that is open. */
export function hrefOf(address: Address): string {
  const query = queryString({ collection: currentAddress().collection, ...address });
  return query ? `?${query}` : './';
}

export function pushAddress(address: Address): void {
  const href = new URL(hrefOf(address), location.href).href;
  if (href !== location.href) history.pushState(null, '', href);
}

import type { Span } from '../../core/document.js';
import type { DocumentState } from '../../core/manifest.js';
import { queryString } from '../shared/api.js';

/** What the page's URL says. The views keep no other record of what is open, searched for or being read. */
export interface Address {
  collection?: string;
  document?: string;
  q?: string;
  /** The result that was chosen. */
  passage?: Span;
  /** The current match, from 1. */
  match?: number;
  /** The offset that is being read, where the reader has left the matches. */
  at?: number;
  /** Of a search in the collection: its conditions, and its page, from 1. */
  filter?: string[];
  page?: number;
  /** Of the list of documents: what narrows it, and the cursors that lead to its page. */
  name?: string;
  state?: DocumentState;
  after?: string[];
  /** `all` lists the documents even where there is only one. For a document, `text` or `pdf`. */
  view?: string;
}

export type Action =
  | { type: 'search'; q: string }
  | { type: 'clear' | 'retreat' }
  | { type: 'open'; document: string }
  | { type: 'choose'; passage: Span }
  | { type: 'step'; match: number }
  | { type: 'jump' | 'scroll'; at: number }
  | { type: 'filter'; condition: string }
  | { type: 'turn'; page?: number; after?: string[] }
  | { type: 'narrow'; name?: string; state?: DocumentState };

export const STATE_NAMES: Record<DocumentState, string> = {
  queued: 'Indexing',
  suggestible: 'Searchable',
  ready: 'Ready',
  failed: 'Failed',
};

/** A part that makes no sense, such as `at=abc`, counts as absent. */
export function parseAddress(search: string): Address {
  const parameters = new URLSearchParams(search);
  const all = (name: string): string[] => parameters.getAll(name).filter((value) => value !== '');
  const numbers = (name: string, shape: RegExp): number[] | undefined => shape.exec(all(name)[0])?.slice(1).map(Number);
  const passage = numbers('passage', /^(\d{1,9})-(\d{1,9})$/) as Span | undefined;
  return {
    collection: all('collection')[0],
    document: all('document')[0],
    q: all('q')[0]?.trim() || undefined,
    passage: passage && passage[0] < passage[1] ? passage : undefined,
    match: numbers('match', /^([1-9]\d{0,8})$/)?.[0],
    at: numbers('at', /^(\d{1,9})$/)?.[0],
    filter: all('filter'),
    page: numbers('page', /^([1-9]\d{0,8})$/)?.[0],
    name: all('name')[0],
    state: all('state').find((state): state is DocumentState => Object.hasOwn(STATE_NAMES, state)),
    after: all('after'),
    view: all('view')[0],
  };
}

export function formatAddress(address: Address): string {
  const query = queryString({ ...address, passage: address.passage?.join('-') });
  return query ? `?${query}` : './';
}

export function reduce(address: Address, action: Action): Address {
  const { collection, document, q, filter = [] } = address;
  const view = document ? address.view : 'all';
  switch (action.type) {
    case 'search':
      return { collection, document, q: action.q, filter, view };
    case 'clear':
      return q === undefined ? address : { collection, document, view };
    case 'open':
      return { collection, document: action.document, q };
    case 'choose':
      return { collection, document, q, passage: action.passage, view };
    case 'step':
      return { ...address, match: action.match, at: undefined };
    case 'jump':
    case 'scroll':
      return { ...address, match: undefined, at: action.at };
    case 'filter': {
      const others = filter.filter((condition) => condition !== action.condition);
      const toggled = others.length < filter.length ? others : [...filter, action.condition];
      return { ...address, filter: toggled, page: undefined, view };
    }
    case 'turn':
      return { ...address, page: action.page === 1 ? undefined : action.page, after: action.after, view };
    // The page of the list has lost its last document.
    case 'retreat':
      return { ...address, after: address.after?.slice(0, -1) };
    case 'narrow':
      return { collection, name: action.name, state: action.state, view };
  }
}

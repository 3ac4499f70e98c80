import type { RightsResponse } from '../../core/page-wire.js';
import type { DocumentListResponse } from '../../core/wire.js';
import { failureIn } from '../shared/api.js';
import { create } from '../shared/dom.js';
import { DocumentList } from './document-list.js';
import { dropZone } from './drop-zone.js';
import { type Frame, showQuery, showView } from './frame.js';
import { currentAddress, dispatch, followAddress } from './navigation.js';
import { openReader } from './reader.js';
import { Results } from './results.js';

const PAGE_SIZE = 20;

/** A collection that has had no write yet is shown as an empty one. */
async function fetchPage({ api }: Frame, after?: string): Promise<DocumentListResponse> {
  try {
    return await api.get('documents', { after, size: PAGE_SIZE });
  } catch (error) {
    if (failureIn(error).code === 'not_found') return { documents: [] };
    throw error;
  }
}

/** The collection's documents; or its one document, where it has only that and the address does not ask for the list. */
export async function openLibrary(frame: Frame): Promise<void> {
  const [first, { mayAdd }] = await Promise.all([fetchPage(frame), frame.api.get<RightsResponse>('page/rights', {})]);
  const { view } = currentAddress();
  const [only, ...others] = first.documents;
  if (only && only.state !== 'failed' && others.length === 0 && !first.next && !view) {
    dispatch({ type: 'open', document: only.id });
    return openReader(frame, only.id);
  }
  const list = new DocumentList(first, (after) => fetchPage(frame, after));
  const title = create('h1', {}, frame.collection === 'default' ? 'Documents' : frame.collection);
  const shelf = create('section', {}, title, mayAdd && dropZone(frame.api, () => list.refresh()), list.element);
  const results = new Results(frame);
  showView(frame, 'library', title.textContent, shelf, results.element);
  frame.box.addEventListener('docqac-search', ({ detail }) => dispatch({ type: 'search', q: detail.query }));
  followAddress((address, cause) => {
    if (cause === 'history') showQuery(frame, address.q);
    frame.box.filter = address.filter?.length ? address.filter : undefined;
    shelf.hidden = address.q !== undefined;
    results.follow(address, cause);
  });
}

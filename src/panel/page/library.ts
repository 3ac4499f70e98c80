import type { RightsResponse } from '../../core/page-wire.js';
import { queryString } from '../shared/api.js';
import { create } from '../shared/dom.js';
import { DocumentList, fetchDocuments } from './document-list.js';
import { dropZone } from './drop-zone.js';
import { type Frame, showQuery, showView } from './frame.js';
import { currentAddress, dispatch, followAddress } from './navigation.js';
import { openReader } from './reader.js';
import { Results } from './results.js';

/** The collection's documents; or its one document, where it has only that and the address does not ask for the list. */
export async function openLibrary(frame: Frame): Promise<void> {
  const opening = currentAddress();
  const [first, { mayAdd, files }] = await Promise.all([
    fetchDocuments(frame.api, opening),
    frame.api.get<RightsResponse>('page/rights', {}),
  ]);
  const asksForList = opening.view || opening.name || opening.state || opening.after?.length;
  const [only, ...others] = first.documents;
  if (only && only.state !== 'failed' && others.length === 0 && !first.next && !asksForList) {
    dispatch({ type: 'open', document: only.id });
    return openReader(frame, only.id);
  }
  const list = new DocumentList(frame, mayAdd);
  let known: typeof first | undefined = first;
  const title = create('h1', {}, frame.collection === 'default' ? 'Documents' : frame.collection);
  const shelf = create('section', {}, title, mayAdd && dropZone(frame, files, () => list.refresh()), list.element);
  const results = new Results(frame);
  showView(frame, 'library', title.textContent, shelf, results.element);
  if (mayAdd)
    frame.tools.prepend(
      create('a', { class: 'admin', href: `admin?${queryString({ collection: frame.collection })}` }, 'Admin'),
    );
  frame.box.addEventListener('docqac-search', ({ detail }) => dispatch({ type: 'search', q: detail.query }));
  followAddress((address, cause) => {
    showQuery(frame, address, cause);
    frame.box.filter = address.filter?.length ? address.filter : undefined;
    shelf.hidden = address.q !== undefined;
    results.follow(address, cause);
    list.follow(address, cause, known);
    known = undefined;
  });
}

import type { RightsResponse } from '../../core/page-wire.js';
import type { DocumentListResponse, Passage, PassagesResponse } from '../../core/wire.js';
import { failureIn } from '../shared/api.js';
import { create } from '../shared/dom.js';
import { passageList } from '../shared/passage-list.js';
import { currentAddress, hrefOf } from './address.js';
import { DocumentList } from './document-list.js';
import { dropZone } from './drop-zone.js';
import { button, type Frame, showView } from './frame.js';
import { openReader } from './reader.js';
import { signOut, storedCredential } from './sign-in.js';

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

function resultsOf(query: string, passages: Passage[]): Node[] {
  const title = create('h1', {}, passages.length > 0 ? 'Passages for ' : 'Nothing matches ', create('q', {}, query));
  const list = passageList(passages, {
    hrefOf: ({ document, start }) => hrefOf({ document, q: query, at: start }),
    titleOf: ({ title, document }) => title ?? document,
  });
  return [title, list];
}

/** Shows the passages of a search over the whole collection in place of the documents. */
function addSearch(frame: Frame, shelf: HTMLElement, results: HTMLElement): Promise<void> {
  const show = (query?: string, passages: Passage[] = []): void => {
    shelf.hidden = query !== undefined;
    results.replaceChildren(...(query === undefined ? [] : resultsOf(query, passages)));
  };
  const followAddress = async (): Promise<void> => {
    const { q } = currentAddress();
    frame.box.value = q ?? '';
    const answer = q === undefined ? undefined : await frame.api.get<PassagesResponse>('passages', { q });
    if (q === currentAddress().q) show(q, answer?.passages);
  };
  frame.box.addEventListener('docqac-search', ({ detail }) => show(detail.query, detail.passages));
  frame.box.addEventListener('docqac-clear', () => show());
  addEventListener('popstate', () => followAddress().catch(frame.fail));
  return currentAddress().q ? followAddress() : Promise.resolve();
}

/** The collection's documents; or its one document, where it has only that and the address does not ask for the list. */
export async function openLibrary(frame: Frame): Promise<void> {
  const [first, { mayAdd }] = await Promise.all([fetchPage(frame), frame.api.get<RightsResponse>('page/rights', {})]);
  const { q, view } = currentAddress();
  const [only, ...others] = first.documents;
  if (only && only.state !== 'failed' && others.length === 0 && !first.next && !view) {
    history.replaceState(null, '', hrefOf({ document: only.id, q }));
    return openReader(frame, only.id);
  }
  const list = new DocumentList(first, (after) => fetchPage(frame, after));
  const title = create('h1', {}, frame.collection === 'default' ? 'Documents' : frame.collection);
  const shelf = create('section', {}, title, mayAdd && dropZone(frame.api, () => list.refresh()), list.element);
  const results = create('section');
  showView(frame, 'library', title.textContent, shelf, results);
  if (storedCredential()) frame.tools.append(button({}, 'Sign out', signOut));
  await addSearch(frame, shelf, results);
}

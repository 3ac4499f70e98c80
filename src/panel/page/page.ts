import type { DocqacSuggestElement } from '../element.js';
import { Api, failureIn } from '../shared/api.js';
import { reloadWhenRestored, storedCredential } from '../shared/credential.js';
import { create } from '../shared/dom.js';
import { refuseOtherDrops } from './drop-zone.js';
import { button, type Frame, showMessage } from './frame.js';
import { openLibrary } from './library.js';
import { currentAddress, dispatch, hrefOf } from './navigation.js';
import { openReader } from './reader.js';
import { showSignIn, signOutButton } from './sign-in.js';

const part = <Part extends HTMLElement>(selector: string): Part => document.querySelector(selector) as Part;

function showFailure(frame: Frame, error: unknown): void {
  const { code, message } = failureIn(error);
  if (code === 'unauthorised' || code === 'forbidden') {
    showSignIn(frame, message);
  } else if (code === 'not_found') {
    const link = create('a', { href: hrefOf({ view: 'all' }) }, 'See all documents');
    showMessage(frame, 'Document not found', 'It does not exist, or you do not have access to it.', link);
  } else {
    const retry = button({ class: 'primary' }, 'Try again', () => location.reload());
    showMessage(frame, 'This page cannot be shown', message, retry);
  }
}

function setUpFrame(): Frame {
  const box = part<DocqacSuggestElement>('docqac-suggest');
  const collection = currentAddress().collection ?? (box.collection as string);
  // Relative to the page, so that it works below a proxy's path too.
  const endpoint = new URL('.', location.href).href;
  const token = storedCredential();
  Object.assign(box, { endpoint, collection, token });
  part<HTMLAnchorElement>('#place a').href = hrefOf({ view: 'all' });
  const frame: Frame = {
    api: new Api(endpoint, collection, token),
    collection,
    box,
    place: part('#place bdi'),
    tools: part('#tools'),
    main: part('main'),
    signOut: token ? signOutButton() : undefined,
    fail: (error) => showFailure(frame, error),
  };
  return frame;
}

/** Typing anywhere on the page starts a search, and `/` only moves to the box. */
function sendTypingTo(box: DocqacSuggestElement): void {
  addEventListener('keydown', (event) => {
    const isInField = (event.composedPath()[0] as Element).matches?.('input:not([type=checkbox]), select');
    if (isInField || event.ctrlKey || event.metaKey || event.altKey || !/^\S$/u.test(event.key)) return;
    if (event.key === '/') event.preventDefault();
    else box.value = '';
    box.focus();
  });
}

const frame = setUpFrame();
const id = currentAddress().document;
reloadWhenRestored();
sendTypingTo(frame.box);
refuseOtherDrops(frame);
frame.box.addEventListener('docqac-clear', () => dispatch({ type: 'clear' }));
frame.box.addEventListener('docqac-error', ({ detail }) => {
  if (detail.code === 'unauthorised') showSignIn(frame, detail.message);
});
(id === undefined ? openLibrary(frame) : openReader(frame, id)).catch(frame.fail);

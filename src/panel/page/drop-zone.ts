import type { FileRules } from '../../core/page-wire.js';
import { create, icon } from '../shared/dom.js';
import { chosenFile, droppedFiles } from './dropped-files.js';
import { type Frame, notify } from './frame.js';
import { dispatch } from './navigation.js';
import { Uploads } from './uploads.js';

const UPLOAD = 'M10 13V3.5M6.5 7 10 3.5 13.5 7M3.5 12.5v2a2 2 0 0 0 2 2h9a2 2 0 0 0 2-2v-2';

/** Takes drags of files from the browser, which would open them in place of the page, while `owner` is in the page. */
function onFileDrag(target: EventTarget, owner: Element, listener: (type: string, files: DataTransfer) => void): void {
  for (const type of ['dragover', 'dragleave', 'drop']) {
    target.addEventListener(type, (event) => {
      const { dataTransfer, defaultPrevented } = event as DragEvent;
      if (defaultPrevented || !owner.isConnected || !dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      listener(type, dataTransfer);
    });
  }
}

/** Answers a drop that no drop zone has taken. */
export function refuseOtherDrops({ main }: Frame): void {
  onFileDrag(window, main, (type) => {
    if (type !== 'drop') return;
    const isInList = document.body.className === 'library';
    notify(
      isInList
        ? 'Nothing was added: you may only read here. Sign in with the admin key to add files.'
        : 'Nothing was added. An admin can add files on the list of documents.',
    );
  });
}

/** A file chooser that also takes files and folders dropped anywhere on the page. */
export function dropZone({ api }: Frame, rules: FileRules, onChange: () => void): HTMLElement {
  const input = create('input', { type: 'file', multiple: '' });
  const prompt = create('span', {}, 'Drop files or a folder here, or ', create('u', {}, 'choose files'));
  const zone = create('label', { class: 'drop-zone' }, icon(UPLOAD), prompt, input);
  const uploads = new Uploads(api, rules, onChange);
  input.addEventListener('change', () => {
    if (input.files?.length) uploads.add([...input.files].map(chosenFile));
    input.value = '';
  });
  onFileDrag(document, zone, async (type, transfer) => {
    zone.classList.toggle('over', type === 'dragover');
    if (type !== 'drop') return;
    const files = droppedFiles(transfer, rules);
    dispatch({ type: 'clear' });
    uploads.add(await files);
  });
  return create('div', {}, zone, uploads.element);
}

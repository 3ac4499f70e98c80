import { type Api, failureIn } from '../shared/api.js';
import { create, icon } from '../shared/dom.js';
import { hrefOf } from './navigation.js';

const UPLOAD = 'M10 13V3.5M6.5 7 10 3.5 13.5 7M3.5 12.5v2a2 2 0 0 0 2 2h9a2 2 0 0 0 2-2v-2';

async function exists(api: Api, path: string): Promise<boolean> {
  try {
    return (await api.get<{ state: string }>(path, {})).state !== 'failed';
  } catch (error) {
    if (failureIn(error).code === 'not_found') return false;
    throw error;
  }
}

/** Adds a file under its name, and reports on it in `line`. */
async function upload(api: Api, file: File, line: HTMLElement): Promise<void> {
  const path = `documents/${encodeURIComponent(file.name)}`;
  const name = create('bdi', {}, file.name);
  line.append('Adding ', name, '…');
  try {
    if ((await exists(api, path)) && !confirm(`“${file.name}” is already here. Replace it?`)) return line.remove();
    await api.send(path, { method: 'PUT', headers: { 'content-type': 'application/octet-stream' }, body: file });
    line.replaceChildren('Added ', create('a', { href: hrefOf({ document: file.name }) }, name));
  } catch (error) {
    line.className = 'problem';
    line.replaceChildren(name, ` was not added. ${failureIn(error).message}`);
  }
}

/** A file chooser that also takes files dropped anywhere on the page. */
export function dropZone(api: Api, onAdded: () => void): HTMLElement {
  const input = create('input', { type: 'file', multiple: '' });
  const prompt = create('span', {}, 'Drop a file here, or ', create('u', {}, 'choose one'));
  const zone = create('label', { class: 'drop-zone' }, icon(UPLOAD), prompt, input);
  const report = create('div', { class: 'uploads', role: 'status' });
  const add = async (files: File[]): Promise<void> => {
    for (const file of files) {
      await upload(api, file, report.appendChild(create('p')));
      onAdded();
    }
  };
  input.addEventListener('change', () => {
    add([...(input.files ?? [])]);
    input.value = '';
  });
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      if (!zone.isConnected || !event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      zone.classList.toggle('over', type === 'dragover');
      if (type === 'drop') add([...event.dataTransfer.files]);
    });
  }
  return create('div', {}, zone, report);
}

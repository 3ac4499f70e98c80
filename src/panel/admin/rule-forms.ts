import type { DocumentListResponse, SearchResponse } from '../../core/wire.js';
import { type Api, failureIn } from '../shared/api.js';
import { type Child, create } from '../shared/dom.js';
import type { Trial } from './live-search.js';
import { action, field, quoted } from './parts.js';
import { type Rule, synonym } from './rules.js';

/** What a form needs from the page. `add` throws the server's refusal. */
export interface RuleEditor {
  api: Api;
  add(rule: Rule, trial: Trial): Promise<void>;
}

const DOCUMENTS_OFFERED = 20;

const textInput = (): HTMLInputElement => create('input', { required: '', dir: 'auto', autocomplete: 'off' });

/** A dialog that stays open, with the cause, if `submit` fails. On closing, the browser gives the focus back. */
function ask(title: Child[], verb: string, fields: HTMLElement[], submit: () => Promise<void>): void {
  const problem = create('p', { class: 'problem', role: 'alert' });
  const buttons = [action('Cancel', () => dialog.close()), create('button', { class: 'primary' }, verb)];
  const heading = create('h2', { id: 'dialog-title' }, ...title);
  const form = create('form', {}, heading, ...fields, problem, create('div', { class: 'buttons' }, ...buttons));
  const dialog = create('dialog', { 'aria-labelledby': heading.id }, form);
  dialog.addEventListener('close', () => dialog.remove());
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    try {
      await submit();
      dialog.close();
    } catch (error) {
      problem.textContent = failureIn(error).message;
    }
  });
  document.body.append(dialog);
  dialog.showModal();
}

export function askForSynonym({ add }: RuleEditor, trial: Trial): void {
  const other = textInput();
  const isTwoWay = create('input', { type: 'checkbox' });
  ask(
    ['A synonym for ', quoted(trial.query)],
    'Add synonym',
    [field('Also search for', other), create('label', { class: 'choice' }, isTwoWay, 'And the other way round')],
    () => add(synonym(trial.query, other.value, isTwoWay.checked), trial),
  );
}

/** Offers the first documents, and then those that match what is typed. */
function documentOptions(api: Api, input: HTMLInputElement): HTMLElement {
  const options = create('datalist', { id: 'documents' });
  const find = async (q: string): Promise<{ id: string; title?: string }[]> => {
    if (!q) return (await api.get<DocumentListResponse>('documents', { size: DOCUMENTS_OFFERED })).documents;
    const { hits } = await api.get<SearchResponse>('search', { q, size: DOCUMENTS_OFFERED, rerank: 'false' });
    return hits.map(({ document, title }) => ({ id: document, title }));
  };
  const offer = async (): Promise<void> => {
    const typed = input.value;
    // An id can still be typed where this fails.
    const found = await find(typed.trim()).catch(() => []);
    if (input.value !== typed || found.length === 0) return;
    options.replaceChildren(...found.map(({ id, title }) => create('option', { value: id }, title)));
  };
  input.addEventListener('input', offer);
  offer();
  return options;
}

export function askForPin({ api, add }: RuleEditor, trial: Trial): void {
  const { query, document } = trial;
  const kinds = ['A document, as the first result', 'A suggestion, as the first row'];
  const kind = create('select', {}, ...kinds.map((text) => create('option', {}, text)));
  const target = textInput();
  target.autofocus = true;
  const options = documentOptions(api, target);
  const targetField = create('div');
  const isDocument = (): boolean => kind.selectedIndex === 0;
  const showTarget = (): void => {
    target.setAttribute('list', isDocument() ? options.id : '');
    targetField.replaceChildren(
      field(isDocument() ? 'Document: type its title or id, and choose it' : 'Suggestion', target),
    );
  };
  kind.addEventListener('change', showTarget);
  showTarget();
  ask(['A pin for ', quoted(query)], 'Add pin', [field('What to pin', kind), targetField, options], async () => {
    if (!isDocument()) return add({ kind: 'Pin', pin: { prefix: query, suggestion: target.value, document } }, trial);
    // A rule may name a document that is still to come, so the server would take a mistyped id.
    await api.get(`documents/${encodeURIComponent(target.value)}`, {});
    return add({ kind: 'Pin', pin: { query, document: target.value } }, { query });
  });
}

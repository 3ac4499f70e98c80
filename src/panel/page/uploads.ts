import type { FileRules } from '../../core/page-wire.js';
import type { Api } from '../shared/api.js';
import { type Child, create, formatNumber } from '../shared/dom.js';
import type { DroppedFile } from './dropped-files.js';
import { button, pollPause } from './frame.js';
import { hrefOf } from './navigation.js';
import { type Outcome, outcomeOf, sendFile, summaryOf } from './send-file.js';

type Stage = Outcome['stage'];

interface Upload {
  file: DroppedFile;
  stage: Stage;
  mayReplace: boolean;
  line: HTMLElement;
}

/** In the order in which the summary counts them. */
const STAGE_NAMES: Partial<Record<Stage, string>> = {
  added: 'added',
  indexing: 'being indexed',
  failed: 'failed',
  taken: 'already here',
  skipped: 'skipped for their type',
  cancelled: 'cancelled',
};
/** Files are indexed roughly in order, so a poll ends once it has met this many that are not ready. */
const MOST_UNREADY = 3;

/** Sends files one after another, follows each until it is searchable or has failed, and reports on them all. */
export class Uploads {
  readonly #summary = create('span', { role: 'status' });
  readonly #cancel = button({}, 'Cancel', () => this.#onCancel());
  readonly #replaceAll = button({}, 'Replace all', () => this.#replace(this.#in('taken')));
  readonly #progress = create('progress', { 'aria-label': 'Files sent' });
  readonly #lines = create('div', { class: 'lines', role: 'group', 'aria-label': 'Files', tabindex: 0 });
  readonly element = create(
    'div',
    { class: 'uploads', hidden: '' },
    create('div', { class: 'summary' }, this.#summary, this.#replaceAll, this.#cancel),
    this.#progress,
    this.#lines,
  );
  readonly #api: Api;
  readonly #rules: FileRules;
  readonly #onChange: () => void;
  #uploads: Upload[] = [];
  #request = new AbortController();
  #isSending = false;
  #isWatching = false;

  /** `onChange` is called about once a second while documents are coming in, and after the last. */
  constructor(api: Api, rules: FileRules, onChange: () => void) {
    this.#api = api;
    this.#rules = rules;
    this.#onChange = onChange;
    addEventListener('beforeunload', (event) => this.#isSending && event.preventDefault());
  }

  add(files: DroppedFile[]): void {
    if (!this.#isSending && this.#in('indexing').length === 0) {
      this.#uploads = [];
      this.#lines.replaceChildren();
    }
    for (const file of files) this.#uploads.push({ file, stage: 'waiting', mayReplace: false, line: create('p') });
    this.element.hidden = false;
    this.#send();
  }

  #in(...stages: Stage[]): Upload[] {
    return this.#uploads.filter(({ stage }) => stages.includes(stage));
  }

  async #send(): Promise<void> {
    this.#summarise();
    if (this.#isSending) return;
    this.#isSending = true;
    this.#watch();
    for (let [upload] = this.#in('waiting'); upload; [upload] = this.#in('waiting')) {
      this.#request = new AbortController();
      this.#report(upload, { stage: 'sending' });
      const sending = { api: this.#api, mayReplace: upload.mayReplace, signal: this.#request.signal };
      this.#report(upload, await sendFile(upload.file, this.#rules, sending));
    }
    this.#isSending = false;
    this.#onChange();
  }

  async #watch(): Promise<void> {
    if (this.#isWatching) return;
    this.#isWatching = true;
    while (this.element.isConnected && (this.#isSending || this.#in('indexing').length > 0)) {
      await pollPause();
      let unready = 0;
      for (const upload of this.#in('indexing')) {
        // A poll that fails says nothing about the file.
        const outcome = await summaryOf(this.#api, upload.file.id).then(outcomeOf, () => upload);
        if (outcome.stage !== 'indexing') this.#report(upload, outcome);
        else if (++unready === MOST_UNREADY) break;
      }
      this.#onChange();
    }
    this.#isWatching = false;
  }

  #onCancel(): void {
    for (const upload of this.#in('waiting')) upload.stage = 'cancelled';
    this.#request.abort();
  }

  #replace(uploads: Upload[]): void {
    for (const upload of uploads) {
      Object.assign(upload, { mayReplace: true, stage: 'waiting' });
      upload.line.remove();
    }
    this.#lines.focus();
    this.#send();
  }

  /** What needs the user's attention goes to the top. */
  #report(upload: Upload, outcome: Outcome): void {
    const { stage } = outcome;
    const { line } = upload;
    upload.stage = stage;
    line.className = stage === 'failed' ? 'problem' : '';
    line.replaceChildren(...create('p', {}, ...this.#wordsFor(upload, outcome)).childNodes);
    if (stage === 'skipped') line.remove();
    else if (stage === 'failed' || stage === 'taken') this.#lines.prepend(line);
    else if (!line.isConnected) this.#lines.append(line);
    this.#summarise();
  }

  /** Only a file of records has a message without having failed. */
  #wordsFor(upload: Upload, { stage, message }: Outcome): Child[] {
    const name = create('bdi', {}, upload.file.id);
    if (stage === 'taken') {
      const replace = button({ 'aria-label': `Replace ${upload.file.id}` }, 'Replace', () => this.#replace([upload]));
      return [name, message ? `: ${message} ` : ' is already here. ', replace];
    }
    if (message) return [name, `: ${message}`];
    if (stage === 'cancelled') return [name, ' was cancelled on its way, and may have arrived.'];
    if (stage !== 'added') return [stage === 'indexing' ? 'Indexing ' : 'Sending ', name, '…'];
    // Leaving this page would end the sending.
    const link = create('a', { href: hrefOf({ document: upload.file.id }) }, name);
    link.addEventListener('click', () => link.setAttribute('target', this.#isSending ? '_blank' : '_self'));
    return ['Added ', link];
  }

  #summarise(): void {
    const [total, unsent] = [this.#uploads.length, this.#in('waiting', 'sending').length];
    const counts = Object.entries(STAGE_NAMES).map(([stage, name]) => [this.#in(stage as Stage).length, name] as const);
    const parts = counts.filter(([count]) => count > 0).map(([count, name]) => `${formatNumber(count)} ${name}`);
    if (unsent > 0) parts.unshift(`Sending ${formatNumber(total - unsent + 1)} of ${formatNumber(total)}`);
    this.#summary.textContent = parts.join(', ') || 'That folder holds no files.';
    Object.assign(this.#progress, { max: total, value: total - unsent, hidden: unsent === 0 });
    this.#cancel.hidden = unsent === 0;
    this.#replaceAll.hidden = this.#in('taken').length < 2;
    this.#lines.hidden = this.#lines.childElementCount === 0;
  }
}

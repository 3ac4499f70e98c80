import { emitKeypressEvents, type Key } from 'node:readline';
import { styleText } from 'node:util';
import type { Collection } from '../api/collection.js';
import { LIMITS } from '../core/limits.js';
import type { Suggestion, SuggestRequest } from '../core/wire.js';
import { passageLines, printable, printResult } from './output.js';
import type { ProgressDisplay } from './progress-display.js';

const PROMPT = '› ';
const HINT = '↑↓ choose · Tab complete · Enter go to the passage · Esc leave';
const PASSAGES_SHOWN = 3;

const SAVE_CURSOR = '\x1b7';
const RESTORE_CURSOR = '\x1b8';
const CLEAR_BELOW = '\r\x1b[J';
const [WRAP_OFF, WRAP_ON] = ['\x1b[?7l', '\x1b[?7h'];

/** A search box on the terminal: each key shows the instant answer, then the guided one. */
class LiveSearch {
  #typed = '';
  #suggestions: Suggestion[] = [];
  #selected = -1;
  #keystroke = new AbortController();

  constructor(
    private readonly collection: Collection,
    private readonly request: SuggestRequest,
  ) {}

  async type(typed: string): Promise<void> {
    this.#keystroke.abort();
    this.#keystroke = new AbortController();
    const { signal } = this.#keystroke;
    this.#typed = typed.slice(0, LIMITS.queryLength);
    this.#selected = -1;
    for (const mode of new Set(['instant', this.request.mode] as const)) {
      const { suggestions } = await this.collection.suggest({ ...this.request, prefix: this.#typed, mode }, { signal });
      // A late answer must not move the row that the reader has selected.
      if (signal.aborted || this.#selected >= 0) return;
      this.#suggestions = suggestions;
      this.#draw();
    }
  }

  async press(character: string | undefined, { name, ctrl, meta }: Key): Promise<void> {
    if (name === 'up' || name === 'down') return this.#move(name === 'up' ? -1 : 1);
    if (name === 'tab') return this.type(this.#suggestions[Math.max(0, this.#selected)]?.text ?? this.#typed);
    if (name === 'return' || name === 'enter') return this.#showPassages();
    if (name === 'backspace') return this.type([...this.#typed].slice(0, -1).join(''));
    if (ctrl && name === 'u') return this.type('');
    if (ctrl && name === 'w') return this.type(this.#typed.replace(/\S*\s*$/, ''));
    if (character && !ctrl && !meta && !/\p{Cc}/u.test(character)) return this.type(this.#typed + character);
  }

  close(): void {
    this.#keystroke.abort();
    process.stdout.write(CLEAR_BELOW);
  }

  #move(step: number): void {
    this.#selected = Math.max(-1, Math.min(this.#suggestions.length - 1, this.#selected + step));
    this.#draw();
  }

  async #showPassages(): Promise<void> {
    const query = this.#suggestions[this.#selected]?.text ?? this.#typed;
    if (query.trim() === '') return;
    const { passages } = await this.collection.passages({
      query,
      document: this.request.document,
      size: PASSAGES_SHOWN,
    });
    process.stdout.write(`${CLEAR_BELOW}${styleText('bold', printable(query))}\n`);
    printResult(false, passages, () =>
      passages.length > 0 ? passages.flatMap(passageLines) : ['No passage matches.', ''],
    );
    await this.type('');
  }

  #draw(): void {
    const rows = this.#suggestions
      .slice(0, Math.max(1, (process.stdout.rows || 24) - 3))
      .map(({ text, count }, row) => {
        const label = styleText(row === this.#selected ? 'inverse' : 'reset', printable(text));
        return `  ${label}${count > 0 ? styleText('dim', `  ${count}`) : ''}`;
      });
    const below = [...rows, styleText('dim', HINT)];
    // The lines are made first, so that scrolling cannot move the saved cursor.
    const room = `${'\n'.repeat(below.length)}\x1b[${below.length}A`;
    const input = PROMPT + printable(this.#typed);
    process.stdout.write(
      `${CLEAR_BELOW}${room}${WRAP_OFF}${input}${SAVE_CURSOR}\n${below.join('\n')}${RESTORE_CURSOR}${WRAP_ON}`,
    );
  }
}

export async function suggestLive(
  collection: Collection,
  request: SuggestRequest,
  display: ProgressDisplay,
): Promise<void> {
  // An unknown document, or the model's download, is dealt with before the terminal is taken over.
  await collection.suggest(request);
  display.clear();
  const search = new LiveSearch(collection, request);
  emitKeypressEvents(process.stdin);
  process.stdin.setRawMode(true);
  try {
    await new Promise<void>((leave, fail) => {
      search.type('').catch(fail);
      process.stdin.on('end', leave).on('keypress', (character: string | undefined, key: Key) => {
        if (key.name === 'escape' || (key.ctrl && (key.name === 'c' || key.name === 'd'))) leave();
        else search.press(character, key).catch(fail);
      });
    });
  } finally {
    search.close();
    process.stdin.setRawMode(false).pause();
  }
}

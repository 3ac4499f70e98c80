import { DocqacError } from '../core/errors.js';
import type { Mode } from '../core/wire.js';
import type { Trie } from '../index/trie.js';
import type { Settings } from '../infra/settings/settings.js';
import type { Bench } from './bench.js';
import { LIST_SIZE } from './metrics.js';

/** Gives the suggestions for a prefix, best first. */
export type Suggest = (prefix: string) => Promise<string[]> | string[];

export interface Suggester {
  /** Called once for each document, outside the timing. */
  openDocument(id: string): Promise<Suggest> | Suggest;
  close?(): Promise<void>;
}

/** One row of the table. */
export interface System {
  name: string;
  usesLog: boolean;
  start(bench: Bench): Promise<Suggester>;
}

/** docqac as the library serves it. */
export function servedSystem(
  name: string,
  { mode, usesLog = false, settings }: { mode: Mode; usesLog?: boolean; settings?: Partial<Settings> },
): System {
  return {
    name,
    usesLog,
    async start(bench) {
      const { collection, close } = await bench.serve('semantic', usesLog, settings);
      const openDocument =
        (document: string): Suggest =>
        async (prefix) => {
          const answer = await collection.suggest({ prefix, document, mode, size: LIST_SIZE });
          if (answer.mode === mode) return answer.suggestions.map(({ text }) => text);
          const message = `The model gave no answer for "${name}". Make it available, or leave that row out with --systems.`;
          throw new DocqacError('model_unavailable', message);
        };
      return { openDocument, close };
    },
  };
}

/** Most popular completion from one trie. What is already typed is left out, which can only help it. */
export function trieSystem(name: string, usesLog: boolean, triesOf: (bench: Bench) => (id: string) => Trie): System {
  return {
    name,
    usesLog,
    async start(bench) {
      const trieOf = triesOf(bench);
      return {
        openDocument(id) {
          const trie = trieOf(id);
          return (prefix) => trie.top(prefix, LIST_SIZE + 1).flatMap(({ key, text }) => (key === prefix ? [] : text));
        },
      };
    },
  };
}

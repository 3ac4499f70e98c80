import type { Document } from '../core/document.js';
import { DocqacError } from '../core/errors.js';
import { instantCandidates } from '../decoder/instant/candidates.js';
import { candidatesFor } from '../decoder/list.js';
import type { Trie } from '../index/trie.js';
import { ngramTrie, queryTrie, trieOfWeights } from './baselines.js';
import { LIST_SIZE } from './metrics.js';
import { PAPER_SYSTEMS, sweepOf, sweptSystem } from './paper-systems.js';
import { type System, servedSystem, trieSystem } from './system.js';
import { textsOf, triesOf } from './tries.js';

function documentSystem(name: string, trieOf: (document: Document) => Trie): System {
  return trieSystem(name, false, ({ documents }) => {
    const byId = new Map(documents.map((document) => [document.id, document]));
    return (id) => trieOf(byId.get(id) as Document);
  });
}

/** The lexical stage's trie alone, with no decoder, and with keys like those of the baselines. */
function rankedTrie(document: Document): Trie {
  return trieOfWeights(Array.from(triesOf(document).content.entries(), ({ text, weight }) => [text, weight]));
}

/** Instant mode between the two stages of an ingest, or after one with no semantic stage. */
const LEXICAL: System = {
  name: 'lexical',
  usesLog: false,
  start: async ({ documents }) => ({
    openDocument(document) {
      const tries = triesOf(documents.find(({ id }) => id === document) as Document);
      return (prefix) =>
        textsOf(instantCandidates(prefix, tries, { limit: candidatesFor(LIST_SIZE), typos: true }), tries);
    },
  }),
};

const DEFAULT_SYSTEMS: readonly System[] = [
  documentSystem('docc', ({ text }) => ngramTrie(text, { stopWordsAtEnds: true })),
  documentSystem('stock', ({ text }) => ngramTrie(text, { mostWords: 4, stopWordsAtEnds: false })),
  servedSystem('instant', { mode: 'instant' }),
  servedSystem('guided', { mode: 'guided' }),
  trieSystem(
    'docq',
    true,
    ({ log }) =>
      (id) =>
        queryTrie(log.filter(({ document }) => document === id)),
  ),
  trieSystem('global', true, ({ log }) => {
    const trie = queryTrie(log);
    return () => trie;
  }),
  servedSystem('instant+log', { mode: 'instant', usesLog: true }),
  servedSystem('guided+log', { mode: 'guided', usesLog: true }),
];

const SYSTEMS: readonly System[] = [
  ...DEFAULT_SYSTEMS,
  documentSystem('ranked', rankedTrie),
  LEXICAL,
  ...PAPER_SYSTEMS,
];

/**
 * The named systems, or the default ones. Those that use no log come first, as `Bench.serve` asks.
 * A benchmark may name `others` of its own.
 */
export function chooseSystems(
  names: readonly string[] | undefined,
  hasLog: boolean,
  others: readonly System[] = [],
): System[] {
  if (!names) return DEFAULT_SYSTEMS.filter(({ usesLog }) => hasLog || !usesLog);
  const systems = [...SYSTEMS, ...others];
  const rows = names.flatMap((name) => (name === 'all' ? SYSTEMS.map((each) => each.name) : (sweepOf(name) ?? name)));
  const chosen = [...new Set(rows)].map((name) => {
    const system = systems.find((each) => each.name.toLowerCase() === name.toLowerCase()) ?? sweptSystem(name);
    if (!system) {
      const known = systems.map((each) => each.name).join(', ');
      throw new DocqacError(
        'invalid_input',
        `There is no system "${name}". Choose from: all, ${known}, sweep-TRIE, t5+TRIE:ALPHA/BETA/BIAS.`,
      );
    }
    if (system.usesLog && !hasLog)
      throw new DocqacError('invalid_input', `The system "${name}" needs a log. Add --log.`);
    return system;
  });
  return chosen.sort((a, b) => Number(a.usesLog) - Number(b.usesLog));
}

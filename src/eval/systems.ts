import { DocqacError } from '../core/errors.js';
import { ngramTrie, queryTrie } from './baselines.js';
import { PAPER_SYSTEMS, sweepOf, sweptSystem } from './paper-systems.js';
import { type System, servedSystem, trieSystem } from './system.js';

function ngramSystem(name: string, stopWordsAtEnds: boolean): System {
  return trieSystem(name, false, ({ documents }) => {
    const texts = new Map(documents.map(({ id, text }) => [id, text]));
    return (id) => ngramTrie(texts.get(id) ?? '', { stopWordsAtEnds });
  });
}

const DEFAULT_SYSTEMS: readonly System[] = [
  ngramSystem('docc', true),
  ngramSystem('stock', false),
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

const SYSTEMS: readonly System[] = [...DEFAULT_SYSTEMS, ...PAPER_SYSTEMS];

/** The named systems, or the default ones. Those that use no log come first, as `Bench.serve` asks. */
export function chooseSystems(names: readonly string[] | undefined, hasLog: boolean): System[] {
  if (!names) return DEFAULT_SYSTEMS.filter(({ usesLog }) => hasLog || !usesLog);
  const rows = names.flatMap((name) => (name === 'all' ? SYSTEMS.map((each) => each.name) : (sweepOf(name) ?? name)));
  const chosen = [...new Set(rows)].map((name) => {
    const system = SYSTEMS.find((each) => each.name.toLowerCase() === name.toLowerCase()) ?? sweptSystem(name);
    if (!system) {
      const known = SYSTEMS.map((each) => each.name).join(', ');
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

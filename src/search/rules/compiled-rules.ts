import type { Rules } from '../../core/rules-wire.js';
import type { CollectionStore } from '../../core/store.js';
import { BLOCKLIST } from '../../store/blocked-terms.js';
import { RULES } from '../../store/rules.js';
import type { CollectionReader } from '../collection-reader.js';
import { Blocklist } from './blocklist.js';
import { Pins } from './pins.js';
import { Synonyms } from './synonyms.js';

export interface CompiledRules {
  blocklist: Blocklist;
  synonyms: Synonyms;
  pins: Pins;
}

export const NO_RULES: CompiledRules = { blocklist: new Blocklist(), synonyms: new Synonyms(), pins: new Pins() };

/** Opens a stored JSON value, which is compiled again only once its bytes have changed. Undefined where there is none. */
function compiling<Stored, Compiled>(key: string, compile: (stored: Stored) => Promise<Compiled>) {
  const last = new Map<string, { bytes: Uint8Array; compiled: Promise<Compiled> }>();
  return async ({ name, values }: CollectionStore): Promise<Compiled | undefined> => {
    const bytes = await values.get(key);
    if (!bytes) return void last.delete(name);
    const before = last.get(name)?.bytes;
    if (!before || Buffer.compare(before, bytes) !== 0)
      last.set(name, { bytes, compiled: compile(JSON.parse(new TextDecoder().decode(bytes))) });
    return last.get(name)?.compiled;
  };
}

const openBlocklist = compiling(BLOCKLIST, Blocklist.compile);
const openRules = compiling(RULES, async (rules: Rules) => ({
  synonyms: await Synonyms.compile(rules.synonyms),
  pins: await Pins.compile(rules.pins),
}));

export function rulesOf(reader: CollectionReader): Promise<CompiledRules> {
  const { collection } = reader;
  return reader.recent('rules', async () => {
    const [blocklist = NO_RULES.blocklist, rules] = await Promise.all([
      openBlocklist(collection),
      openRules(collection),
    ]);
    return { ...NO_RULES, ...rules, blocklist };
  });
}

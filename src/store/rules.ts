import { getJson, updateJson } from '../core/json-values.js';
import type { Pin, Rules, RulesChange, SomeRules } from '../core/rules-wire.js';
import type { CollectionStore } from '../core/store.js';
import { normalise } from '../text/normalise.js';
import { checkRuleLimits, checkRules } from './rule-checks.js';

export const RULES = 'rules';

const noRules = (): Rules => ({ synonyms: [], pins: [] });

/** Two rules are the same if they differ only in letter case and spacing. */
const synonymKey = (line: string): string => line.toLowerCase().replace(/\s*(,|=>|\s)\s*/g, '$1');

const pinKey = (pin: Pin): string =>
  JSON.stringify([pin.document, ...('query' in pin ? [pin.query] : [pin.prefix, pin.suggestion]).map(normalise)]);

function changed<Rule>(keyOf: (rule: Rule) => string, current: Rule[], add: Rule[] = [], remove: Rule[] = []): Rule[] {
  if (add.length + remove.length === 0) return current;
  const byKey = new Map(current.map((rule) => [keyOf(rule), rule]));
  for (const rule of remove) byKey.delete(keyOf(rule));
  for (const rule of add) byKey.set(keyOf(rule), rule);
  return [...byKey.values()];
}

function update(collection: CollectionStore, add: SomeRules, remove: SomeRules, base: SomeRules): Promise<Rules> {
  return updateJson<Rules>(collection.values, RULES, (stored) => {
    const current = { ...noRules(), ...stored, ...base };
    return checkRuleLimits({
      synonyms: changed(synonymKey, current.synonyms, add.synonyms, remove.synonyms),
      pins: changed(pinKey, current.pins, add.pins, remove.pins),
    });
  });
}

export async function readRules(collection: CollectionStore): Promise<Rules> {
  return (await getJson<Rules>(collection.values, RULES)) ?? noRules();
}

/** Replaces each list that is given, and returns the rules that now stand. */
export async function replaceRules(collection: CollectionStore, rules: SomeRules): Promise<Rules> {
  const add = checkRules(rules);
  return update(collection, add, {}, Object.fromEntries(Object.keys(add).map((kind) => [kind, []])));
}

export async function changeRules(collection: CollectionStore, { add = {}, remove = {} }: RulesChange): Promise<Rules> {
  return update(collection, checkRules(add), checkRules(remove), {});
}

import type { Pin, Rules } from '../../core/rules-wire.js';
import type { Api } from '../shared/api.js';

/** A synonym, a pin or a blocked term. */
export type Rule = { kind: 'Synonym'; line: string } | { kind: 'Pin'; pin: Pin } | { kind: 'Blocked'; term: string };

export type Change = 'add' | 'remove';

/** A term as a line of a Solr synonym file holds it: a comma, an arrow, a comment mark and a boost stay text. */
const escaped = (term: string): string => term.trim().replace(/[\\,=#]|(?<=\|)./g, '\\$&');

export function synonym(query: string, other: string, isTwoWay: boolean): Rule {
  return { kind: 'Synonym', line: `${escaped(query)}${isTwoWay ? ',' : ' =>'} ${escaped(other)}` };
}

export function textOf(rule: Rule): string {
  if (rule.kind !== 'Pin') return rule.kind === 'Synonym' ? rule.line : rule.term;
  const { pin } = rule;
  if ('query' in pin) return `${pin.query} → document ${pin.document}`;
  return `${pin.prefix} → ${pin.suggestion}${pin.document ? `, in ${pin.document}` : ''}`;
}

/** Whether the rule is one that this page would make for the query. */
export function isFor(rule: Rule, query: string): boolean {
  if (rule.kind === 'Synonym') return [',', ' =>'].some((mark) => rule.line.startsWith(escaped(query) + mark));
  const text = rule.kind === 'Blocked' ? rule.term : 'query' in rule.pin ? rule.pin.query : rule.pin.prefix;
  return text.toLowerCase() === query;
}

export async function fetchRules(api: Api): Promise<Rule[]> {
  const [{ synonyms, pins }, { terms }] = await Promise.all([
    api.get<Rules>('rules', {}),
    api.get<{ terms: string[] }>('blocklist', {}),
  ]);
  return [
    ...synonyms.map((line): Rule => ({ kind: 'Synonym', line })),
    ...pins.map((pin): Rule => ({ kind: 'Pin', pin })),
    ...terms.map((term): Rule => ({ kind: 'Blocked', term })),
  ];
}

/** Sends this one rule only, so that what another admin changed meanwhile stays. */
export async function sendRule(api: Api, change: Change, rule: Rule): Promise<void> {
  const post = (path: string, content: object): Promise<unknown> =>
    api.send(path, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ [change]: content }),
    });
  if (rule.kind === 'Blocked') await post('blocklist', [rule.term]);
  else await post('rules', rule.kind === 'Synonym' ? { synonyms: [rule.line] } : { pins: [rule.pin] });
}

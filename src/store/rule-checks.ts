import { checkDocumentId } from '../core/document.js';
import { DocqacError, hasCode } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { checkText } from '../core/request-checks.js';
import type { Pin, Rules, SomeRules } from '../core/rules-wire.js';
import { normalise } from '../text/normalise.js';
import { parseSynonymRule } from '../text/synonym-rules.js';

export const RULE_LIMITS = { synonyms: 20_000, pins: 10_000, termsInRule: 100, bytes: 4 * 2 ** 20 } as const;

const invalid = (message: string): DocqacError => new DocqacError('invalid_input', message);

function checkPhrase(name: string, value: unknown): string {
  const text = checkText(name, value, LIMITS.prefixLength).trim();
  if (/\p{Cc}/u.test(text.replaceAll('\t', ''))) throw invalid(`The ${name} holds a control character. Remove it.`);
  if (normalise(text) === '') throw invalid(`The ${name} is empty.`);
  return text;
}

function checkSynonym(line: unknown): string[] {
  if (typeof line !== 'string') throw invalid('A synonym is a string, such as "a, b" or "a => b".');
  const rule = parseSynonymRule(line);
  if (!rule) return [];
  const terms = new Set([...rule.from, ...rule.to]);
  if (terms.size > RULE_LIMITS.termsInRule) throw invalid(`A rule holds up to ${RULE_LIMITS.termsInRule} terms.`);
  for (const term of terms) checkPhrase('term', term);
  return [line.trim()];
}

function checkPin(pin: unknown): Pin {
  const { prefix, suggestion, query, document } = (pin ?? {}) as Record<string, unknown>;
  const fields = Object.entries(pin ?? {}).flatMap(([name, value]) => (value === undefined ? [] : name));
  switch (fields.sort().join()) {
    case 'document,query':
      return { query: checkPhrase('query', query), document: checkDocumentId(document) };
    case 'prefix,suggestion':
    case 'document,prefix,suggestion':
      return {
        prefix: prefix === '' ? prefix : checkPhrase('prefix', prefix),
        suggestion: checkPhrase('suggestion', suggestion),
        ...(document !== undefined && { document: checkDocumentId(document) }),
      };
    default:
      throw invalid('A pin is {prefix, suggestion}, with or without a document, or {query, document}.');
  }
}

function checkEach<Rule>(kind: keyof Rules, list: unknown, check: (rule: unknown) => Rule | Rule[]): Rule[] {
  if (!Array.isArray(list)) throw invalid(`"${kind}" must be a list.`);
  return list.flatMap((rule, n) => {
    try {
      return check(rule);
    } catch (error) {
      if (!hasCode(error, 'invalid_input')) throw error;
      const shown = String(JSON.stringify(rule)).slice(0, 80);
      throw invalid(`Line ${n + 1} of the ${kind}, ${shown}, is refused, so no rule was changed. ${error.message}`);
    }
  });
}

/** The rules as they are stored, without comments and blank lines. A list that was not given stays absent. */
export function checkRules(rules: SomeRules): SomeRules {
  if (typeof rules !== 'object' || !rules || Object.keys(rules).some((key) => key !== 'synonyms' && key !== 'pins'))
    throw invalid('Rules are an object with the lists "synonyms" and "pins".');
  const { synonyms, pins } = rules;
  return {
    ...(synonyms !== undefined && { synonyms: checkEach('synonyms', synonyms, checkSynonym) }),
    ...(pins !== undefined && { pins: checkEach('pins', pins, checkPin) }),
  };
}

export function checkRuleLimits(rules: Rules): Rules {
  const refuse = (most: string): never => {
    throw new DocqacError('too_large', `A collection holds up to ${most}. Remove some first.`);
  };
  for (const kind of ['synonyms', 'pins'] as const)
    if (rules[kind].length > RULE_LIMITS[kind]) refuse(`${RULE_LIMITS[kind]} ${kind}`);
  if (Buffer.byteLength(JSON.stringify(rules)) > RULE_LIMITS.bytes) refuse(`${RULE_LIMITS.bytes} bytes of rules`);
  return rules;
}

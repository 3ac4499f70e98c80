// What the fixtures of every release hold. Add to it only what the test does not expect of earlier ones.
export const PUBLISHED = {
  id: 'manuals/pump 1.pdf',
  title: 'Pump manual',
  url: 'https://example.org/pump.pdf',
  text: `# Pump manual

The pressure valve opens at two bar. Check the pressure valve each month, and wear gloves.

## Storage

Drain the pump before frost. A frozen pump cracks its pressure valve. Dry the gloves too.`,
  pages: [0, 107],
};
export const PENDING = { id: 'pending', text: 'The fuel filter clogs in winter. Change the fuel filter every year.' };
export const SEARCH = { query: 'pump frost', document: PUBLISHED.id };
export const BLOCKED = 'gloves';

/** What format 2 added. The document is long enough for its blobs to be compressed and split into planes. */
export const DESCRIBED = {
  id: 'lease',
  metadata: { team: 'legal', year: 2026 },
  text: Array.from(
    { length: 40 },
    (_, n) => `## Clause ${n + 1}\n\nThe tenant of unit ${7 * n} pays a security deposit of ${100 + 13 * n} euros.`,
  ).join('\n\n'),
};
export const RULES = { synonyms: ['bond, security deposit'], pins: [{ query: 'winter', document: DESCRIBED.id }] };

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

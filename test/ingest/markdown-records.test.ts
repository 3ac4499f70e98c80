import { expect, it } from 'vitest';
import { fileOf, folderWith } from '../support/ingestion.js';
import { openLibrary } from '../support/library.js';

const PAGE = '# Setting up<a name="setup"></a>\n\nOpen the [console](configuration-console.md), and choose **Save**.';

it('reads the same Markdown page from a file and from a record, and leaves other text as it is', async () => {
  const collection = (await openLibrary()).collection();
  const records = [
    { id: 'by-content', text: PAGE },
    { id: 'by-name.md', text: 'Choose **Save**.' },
    { id: 'plain', text: '# Sums\n\nThen 2 **3** is eight.' },
  ];
  await collection.ingest([folderWith({ 'file.md': PAGE }), fileOf(records)], { lexicalOnly: true });
  const textOf = async (id) => (await collection.get(id)).text;
  expect(await textOf('by-content')).toBe(await textOf('file.md'));
  expect(await textOf('by-content')).not.toMatch(/configuration-console|<a name/);
  expect(await textOf('by-name.md')).toBe('Choose Save.');
  expect(await textOf('plain')).toBe(records[2].text);
});

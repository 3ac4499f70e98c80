import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { chunkRowsOf, splitByLength, splitByParagraph } from '../support/chunk-rows.js';
import { missingCluster, testCluster } from '../support/cluster.js';
import { runCommand } from '../support/command.js';
import { LEASE, offered, openLibrary, RECIPE } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';
import { idsIn, syncInto } from './helpers.js';

const CONSOLE = `# Configuring the console<a name="configuring"></a>

Open the [configuration console](configuration-console.md) to change a **retention period**\\.

## Retention<a name="retention"></a>

| Setting | Default |
| --- | --- |
| Retention period | 24 hours |

\`\`\`
# not a heading
stream update --retention 48
\`\`\`

A longer retention period costs more\\. See [Pricing](https://example.org/pricing.html)\\.`;
const PAGES = { console: CONSOLE, lease: LEASE.text, recipe: `# Sourdough\n\n${RECIPE.text}` };
const JOINED = { parentField: 'parent_id' };

async function answersOf(collection, suffix = '') {
  const answers = {};
  for (const id of await idsIn(collection)) {
    const { title, text } = await collection.get(id);
    const suggestions = await Promise.all([...'clrs'].map((prefix) => offered(collection, prefix, id)));
    const { passages } = await collection.passages({ query: suggestions.flat()[0], document: id });
    answers[id.replace(suffix, '')] = {
      title,
      text,
      suggestions,
      passages: passages.map(({ document, ...rest }) => rest),
    };
  }
  return answers;
}

describeUnlessMissing(missingCluster, 'an index of chunks', () => {
  let cluster;
  let docqac;
  beforeAll(async () => {
    cluster = await testCluster();
    docqac = await openLibrary({ elasticsearch: cluster.url, model: scratchFolder() });
  });

  it('gives the same answers as files, Markdown rows and nested chunks, also after edits and deletes', async () => {
    const folder = join(scratchFolder(), 'pages');
    mkdirSync(folder);
    const mappings = { properties: { passages: { type: 'nested' } } };
    const [whole, windows, paragraphs, nested] = await Promise.all(
      [{}, { shards: 2 }, {}, { mappings }].map((definition) => cluster.createIndex([], definition)),
    );
    async function write(id, text?) {
      const query = { term: { 'parent_id.keyword': id } };
      for (const index of [windows, paragraphs])
        await cluster.call('POST', `${index}/_delete_by_query?refresh=true`, { query });
      if (!text)
        return Promise.all([rmSync(join(folder, `${id}.md`)), cluster.remove(whole, id), cluster.remove(nested, id)]);
      writeFileSync(join(folder, `${id}.md`), text);
      await cluster.put(whole, [{ _id: id, text }]);
      await cluster.put(windows, chunkRowsOf(id, splitByLength(text, 50, 20)).reverse());
      await cluster.put(paragraphs, chunkRowsOf(id, splitByParagraph(text, 150, 60)));
      const passages = splitByLength(text, 80, 25).map((chunk, at) => ({ text: chunk, at }));
      return cluster.put(nested, [{ _id: id, passages: passages.reverse() }]);
    }
    for (const [id, text] of Object.entries(PAGES)) await write(id, text);
    const markdownFields = ['text'];
    const synced = [
      await syncInto(docqac, whole, { markdownFields }),
      await syncInto(docqac, windows, { markdownFields, ...JOINED }),
      await syncInto(docqac, paragraphs, { markdownFields, ...JOINED }),
      await syncInto(docqac, nested, { markdownFields: ['passages.text'], orderField: 'passages.at' }),
    ];
    const files = docqac.collection('files');
    async function compare(ids) {
      await files.ingest([folder], { lexicalOnly: true, prune: true, force: true });
      const expected = await answersOf(files, /^pages\/|\.md$/g);
      expect(Object.keys(expected)).toEqual(ids);
      expect(JSON.stringify(expected)).not.toMatch(/console\.md|<a name/);
      for (const { collection } of synced) expect(await answersOf(collection)).toEqual(expected);
    }
    await compare(['console', 'lease', 'recipe']);
    await write('console', CONSOLE.replaceAll('etention', 'eplication'));
    await write('recipe');
    for (const { again } of synced)
      expect(await again()).toMatchObject({ updated: 1, unchanged: 1, deleted: 1, failed: 0 });
    await compare(['console', 'lease']);
  });

  it('knows Markdown without a flag, by a heading with a link or by its name', async () => {
    const rows = [
      { _id: 'a', text: CONSOLE },
      { _id: 'b.md', text: 'Some **bold** words.' },
      { _id: 'c', text: 'Some **bold** words.' },
    ];
    const { collection } = await syncInto(docqac, await cluster.createIndex(rows));
    expect(await collection.get('a')).toMatchObject({ title: 'Configuring the console' });
    expect([(await collection.get('b.md')).text, (await collection.get('c')).text]).toEqual([
      'Some bold words.',
      rows[2].text,
    ]);
  });

  it('follows the edit, delete, addition and move of a single chunk', async () => {
    const rows = [
      ...chunkRowsOf('a', ['One.', 'Two.', 'Three.']),
      ...chunkRowsOf('b', ['Four.']),
      { _id: 'c', text: 'Alone.' },
    ];
    const index = await cluster.createIndex(rows);
    const { collection, again, result } = await syncInto(docqac, index, JOINED);
    const texts = async () =>
      Promise.all(
        (await idsIn(collection)).map(async (id) => `${id} ${(await collection.get(id)).text.replaceAll('\n', '')}`),
      );
    expect(result).toMatchObject({ rows: 5, created: 3, fields: { parent: 'parent_id', order: 'chunk_index' } });
    expect(await again()).toMatchObject({ unchanged: 3, updated: 0 });
    await cluster.put(index, [{ ...rows[0], text: 'Uno.' }]);
    expect(await again()).toMatchObject({ unchanged: 2, updated: 1 });
    await cluster.remove(index, 'a#1');
    await again();
    expect(await texts()).toEqual(['a Uno.Three.', 'b Four.', 'c Alone.']);
    await cluster.put(index, [
      { ...rows[3], parent_id: 'a', chunk_index: 1 },
      { _id: 'x', parent_id: 'c', text: 'More.' },
    ]);
    expect(await again()).toMatchObject({ updated: 2, deleted: 1 });
    expect(await texts()).toEqual(['a Uno.Four.Three.', 'c Alone.More.']);
  });

  it('keeps apart the parents of two indices that have the same id', async () => {
    const prefix = cluster.newName();
    for (const name of 'ab')
      await cluster.createIndex(chunkRowsOf('p', [`From ${name}.`, 'End.']), { name: `${prefix}-${name}` });
    const { collection } = await syncInto(docqac, `${prefix}-*`, JOINED);
    expect((await collection.get(`p@${prefix}-b`)).text).toBe('From b.\n\nEnd.');
    expect(await idsIn(collection)).toHaveLength(2);
  });

  it('refuses a parent of more than 10,000 rows, and takes one of 10,000', async () => {
    const index = await cluster.createIndex(chunkRowsOf('p', Array(10_001).fill('Same.')));
    const { result, again } = await syncInto(docqac, index, JOINED);
    expect(result.failures).toMatchObject([
      { id: 'p', error: { code: 'too_large', message: expect.stringContaining('--parent-field') } },
    ]);
    await cluster.remove(index, 'p#7');
    expect(await again()).toMatchObject({ created: 1, failed: 0 });
  });

  it('says which flag joins chunks, but not of pages that share a parent page', async () => {
    const chunks = await cluster.createIndex(chunkRowsOf('lease', splitByLength(LEASE.text, 100, 20), { team: 'red' }));
    const wiki = await cluster.createIndex(['a', 'b'].map((_id) => ({ _id, parent_id: 'home', text: 'A page.' })));
    const sync = async (...args) => {
      const { stdout, stderr } = await runCommand(['sync', ...args, '--lexical-only', '--elasticsearch', cluster.url], {
        cwd: scratchFolder(),
      });
      return stdout + stderr;
    };
    expect(await sync(chunks)).toContain('Add --parent-field parent_id');
    expect(await sync(wiki)).not.toContain('--parent-field');
    const flags =
      '--parent-field parent_id --order-field chunk_index --markdown-field text --metadata-field team --dry-run';
    expect(await sync(chunks, ...flags.split(' '))).toMatch(
      /5 rows.*metadata from team; rows joined by parent_id.*\n.*: 1 document,/,
    );
  });

  it('reads the fields that fill a copy_to target', async () => {
    const copied = { type: 'text', copy_to: 'content' };
    const mappings = { properties: { title: copied, clauses: copied, content: { type: 'text' } } };
    const index = await cluster.createIndex([{ _id: 'a', title: 'Lease', clauses: 'Pay the rent.' }], { mappings });
    for (const options of [{}, { textFields: ['content'] }]) {
      expect(await (await syncInto(docqac, index, options)).collection.get('a')).toMatchObject({
        title: 'Lease',
        text: 'Pay the rent.',
      });
    }
  });
});

import { expect, it } from 'vitest';
import { settled, submit } from '../../src/ingest/submit.js';
import { open } from '../../src/server/library.js';
import { startWorker } from '../../src/worker/worker.js';
import { describeDeployments } from '../support/deployments.js';
import { eventually, numbered } from '../support/ingestion.js';

const BACKLOG = numbered(60);

describeDeployments('a document that is opened', (deployment) => {
  /** The reader has an engine of its own, as another process would. */
  async function read(name, use) {
    const docqac = await open(deployment.given);
    try {
      await use(docqac.collection(name));
    } finally {
      await docqac.close();
    }
  }

  async function marked(name) {
    const ids = [];
    for await (const page of deployment.store.collection(name).documents.marked('urgent')) ids.push(...page);
    return ids.sort();
  }

  it('is left alone while nothing else waits', async () => {
    await submit(deployment, 'alone', { id: 'a', document: BACKLOG[0] }, { lexicalOnly: true });
    await read('alone', (collection) => collection.get('a'));
    expect(await marked('alone')).toEqual([]);
  });

  it('is embedded before the backlog, and once', async () => {
    const name = 'backlog';
    const { documents } = deployment.store.collection(name);
    const putAll = async (options) => {
      for (const document of BACKLOG) await submit(deployment, name, { id: document.id, document }, options);
    };
    await putAll({ lexicalOnly: true });
    const first = await startWorker(deployment);
    await eventually(async () => expect(await documents.tally()).toMatchObject({ ready: BACKLOG.length }));
    await first.stop();
    await putAll({});
    await submit(deployment, name, { id: 'new', document: BACKLOG[0] });

    await read(name, async (collection) => {
      await collection.get('d56', { text: false });
      await collection.get('d57');
      await collection.suggest({ prefix: 'v', document: 'd58', mode: 'instant' });
      await collection.passages({ query: 'valve', document: 'd59', rerank: false });
      await expect(collection.suggest({ prefix: 'v', document: 'new' })).rejects.toMatchObject({
        code: 'still_indexing',
      });
    });
    const opened = ['d57', 'd58', 'd59', 'new'];
    expect(await marked(name)).toEqual(opened);

    const done = [];
    const onJob = (job, outcome) => outcome === 'done' && 'id' in job && job.collection === name && done.push(job.id);
    const worker = await startWorker({ ...deployment, onJob });
    try {
      for (const { id } of [...BACKLOG, { id: 'new' }]) await settled(deployment.store.collection(name), id);
    } finally {
      await worker.stop(10_000);
    }
    // The worker takes two ordinary jobs as it starts, and one may slip in as each urgent job is fetched.
    for (const id of opened.slice(0, 3)) expect(done.indexOf(id)).toBeLessThan(8);
    expect(done.lastIndexOf('new')).toBeLessThan(BACKLOG.length / 2);
    expect(done).toHaveLength(BACKLOG.length + 2);
    expect(await marked(name)).toEqual([]);
    expect((await documents.entry('d57')).isUrgent).toBeUndefined();
  });
});

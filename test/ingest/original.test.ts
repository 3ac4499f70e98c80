import { afterAll, beforeAll, expect, it } from 'vitest';
import { rebuild } from '../../src/ingest/submit.js';
import { open } from '../../src/server/library.js';
import { startWorker } from '../../src/worker/worker.js';
import { describeBackEnds } from '../support/deployments.js';
import { eventually } from '../support/ingestion.js';
import { linesAt, pdfOf } from '../support/pdf.js';

const PDF = pdfOf([linesAt(700, ['The landlord holds the security deposit.', 'It earns interest each year.'])]);

describeBackEnds("a PDF's own bytes", (deployment) => {
  let docqac;
  let worker;
  beforeAll(async () => {
    if (deployment.given.redis) worker = await startWorker(deployment);
    docqac = await open({ ...deployment.given, concurrency: 1, logLevel: 'silent' });
  });
  afterAll(() => Promise.all([worker?.stop(), docqac?.close()]));

  it('are kept unless blobs are in Redis, and outlast a rebuild of the index', async () => {
    const collection = docqac.collection('files');
    await collection.put({ id: 'lease.pdf', bytes: PDF }, { lexicalOnly: true });
    if (deployment.given.redis && !deployment.given.blobs) {
      expect((await collection.get('lease.pdf')).fileVersion).toBeUndefined();
      return expect(collection.file('lease.pdf')).rejects.toMatchObject({ code: 'not_found' });
    }
    const { documents } = deployment.store.collection('files');
    expect(await rebuild(deployment, 'files', 'lease.pdf')).toBeDefined();
    await eventually(async () => expect((await documents.record('lease.pdf')).needsRebuild).toBeUndefined());
    expect(PDF.equals(await collection.file('lease.pdf'))).toBe(true);
  });
});

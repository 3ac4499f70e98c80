import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { Bucket } from '../../src/infra/objects/bucket.js';
import { Folder } from '../../src/infra/objects/folder.js';
import { addressOf } from '../../src/infra/objects/object-store.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { hashOf } from '../../src/store/packing.js';
import { freshFolder } from '../support/blobs.js';
import { freshBucket, missingSeaweedFs } from '../support/bucket.js';
import { runCommand } from '../support/command.js';
import { about, background, eventually, fileOf } from '../support/ingestion.js';
import { describeUnlessMissing } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';

const text = (bytes) => bytes && Buffer.from(bytes).toString();

for (const [kind, missing, fresh, Store] of [
  ['a folder', undefined, freshFolder, Folder],
  ['a bucket', missingSeaweedFs, freshBucket, Bucket],
] as const) {
  describeUnlessMissing(missing, `objects in ${kind}`, () => {
    let objects;
    beforeAll(async () => {
      objects = new Store(addressOf((await fresh()).url));
    });

    it('keeps bytes whole, whether none or megabytes', async () => {
      for (const length of [0, 1, 9_000_000]) {
        const bytes = randomBytes(length + 1).subarray(1);
        await objects.put(`a/b/${length}`, bytes);
        expect(hashOf(await objects.get(`a/b/${length}`))).toBe(hashOf(bytes));
      }
    });

    it('reads a range, as far as the object goes', async () => {
      await objects.put('digits', Buffer.from('0123456789'));
      const read = async (...range) => text(await objects.get('digits', range));
      expect([await read(0, 1), await read(3, 7), await read(8, 5), await read(20, 5)]).toEqual([
        '0',
        '3456789',
        '89',
        '',
      ]);
    });

    it('deletes, also what is not there', async () => {
      await objects.put('c/gone', Buffer.from('x'));
      for (const name of ['c/gone', 'c/gone', 'never/there']) await objects.delete(name);
      expect([await objects.get('c/gone'), await objects.get('c/gone', [0, 1])]).toEqual([undefined, undefined]);
    });

    it('takes hundreds of calls at once', async () => {
      const names = Array.from({ length: 200 }, (_, n) => `many/${n}`);
      await Promise.all(names.map((name) => objects.put(name, Buffer.from(name))));
      expect((await Promise.all(names.map((name) => objects.get(name)))).map(text)).toEqual(names);
    });
  });
}

const s3Error = (status, code) => (response) => response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);
const FAULTS = {
  throttling: s3Error(503, 'SlowDown'),
  failing: s3Error(500, 'InternalError'),
  'hanging up': (response) => response.destroy(),
  'cutting its reply short': (response) =>
    response.writeHead(200, { 'content-length': 99 }).write('x', () => response.destroy()),
};

describeUnlessMissing(missingSeaweedFs, 'a bucket in trouble', () => {
  const servers = [];
  afterEach(() => {
    vi.unstubAllEnvs();
    for (const server of servers.splice(0)) server.close().closeAllConnections();
  });

  /** A proxy in front of the real bucket. It answers the next `times` requests with `fault`. */
  async function troubled() {
    const { url, endpoint } = await freshBucket();
    const trouble = { fault: undefined, times: 0 };
    const server = createServer((request, response) => {
      if (trouble.times-- > 0) return request.resume().on('end', () => trouble.fault(response));
      const { method, headers } = request;
      const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      request.pipe(forward(endpoint + request.url, { method, headers }, relay));
    });
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const env = { AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${server.address().port}` };
    const fail = (fault, times) => Object.assign(trouble, { fault, times });
    return { url, env, fail, bucket: new Bucket(addressOf(url, env)) };
  }

  it.each(Object.entries(FAULTS))('is tried four times while it is %s', async (_, fault) => {
    const { bucket, fail } = await troubled();
    fail(fault, 3);
    await bucket.put('a', Buffer.from('one'));
    fail(fault, 3);
    expect(text(await bucket.get('a'))).toBe('one');
    fail(fault, 4);
    await expect(bucket.get('a')).rejects.toMatchObject({
      status: 503,
      publicMessage: expect.not.stringMatching(/127|s3:/),
    });
  });

  it('is asked again when it stays silent', async () => {
    const { bucket, fail } = await troubled();
    await bucket.put('a', Buffer.from('one'));
    fail(() => {}, 1);
    expect(text(await bucket.get('a'))).toBe('one');
  });

  it('never has a refusal, or the 404 of something else, taken for a missing object', async () => {
    const { bucket, fail, url, env } = await troubled();
    fail((response) => response.writeHead(404).end('<h1>Not found</h1>'), 1);
    await expect(bucket.get('a')).rejects.toThrow(/answered 404/);
    await expect(new Bucket(addressOf('s3://no-such-bucket', env)).get('a')).rejects.toThrow(/Create the bucket/);
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'another-made-up-secret');
    await expect(new Bucket(addressOf(url, env)).get('a')).rejects.toThrow(/403.*Check the credentials/);
  });

  it('makes a server answer 503, and loses no document', async () => {
    const { url: blobs, env, fail } = await troubled();
    const data = ['--data', scratchFolder()];
    const file = fileOf([{ id: 'a', text: about('pressure valve') }]);
    await runCommand(['ingest', file, '--lexical-only', '--blobs', blobs, ...data], { env });
    const server = background(['serve', '--json', '--port', '0', '--concurrency', '1', ...data]);
    await once(server.child.stdout, 'data');
    const base = `${JSON.parse(server.output.stdout).url}/v1/default`;
    const put = (id) =>
      fetch(`${base}/documents/${id}`, {
        method: 'PUT',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ text: about('pressure valve') }),
      });
    const paths = ['suggest?q=pres&document=a&mode=instant', 'suggest?q=pres&mode=instant', 'documents/a'];
    const get = (path) => fetch(`${base}/${path}`);

    fail(FAULTS.throttling, Infinity);
    for (const reply of await Promise.all([put('b'), ...paths.map(get)])) {
      expect([reply.status, await reply.text()]).toEqual([503, expect.stringContaining('out of reach')]);
    }
    fail(undefined, 0);
    for (const path of paths)
      await eventually(async () => expect(await (await get(path)).text()).toContain('pressure valve'));
    expect((await get('documents/b')).status).toBe(404);
  });
});

describe('the blobs setting', () => {
  it.each(['gs://b/p', 's3://', 's3:/b', 's3://b1/../p', 's3://b1/a b', 's3://key:secret@b1/p'])(
    'refuses %s',
    (blobs) => {
      expect(() => resolveSettings({ blobs })).toThrow(/--blobs.*a folder, or s3:/);
    },
  );

  it.each(['blobs', '/mnt/my blobs', 'C:/blobs', 's3://my.bucket', 's3://b1/a/b.c/'])('takes %s', (blobs) => {
    expect(resolveSettings({ blobs }).blobs).toBe(blobs);
  });
});

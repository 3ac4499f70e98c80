import { afterAll } from 'vitest';
import { BUCKET, findWeed, startSeaweedFs } from './programs/seaweedfs-server.js';

/** For `describeUnlessMissing`. */
export const missingSeaweedFs = findWeed() ? undefined : 'SeaweedFS';

let started;
let prefixes = 0;
afterAll(async () => (await started)?.stop());

/** An empty prefix in the test file's one SeaweedFS. This process, and those that it starts, get its credentials. */
export async function freshBucket() {
  started ??= startSeaweedFs();
  const server = await started;
  Object.assign(process.env, server.env);
  const prefix = `tests/p${prefixes++}/`;
  return { url: `s3://${BUCKET}/${prefix.slice(0, -1)}`, endpoint: server.endpoint, list: () => server.list(prefix) };
}

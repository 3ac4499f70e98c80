import { expect, it } from 'vitest';
import { Engine } from '../../src/api/engine.js';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { ADMIN, KEYS, READER, startService } from '../elasticsearch/helpers.js';
import { collectionWith, LEASE } from '../support/library.js';
import { mirrorRow } from '../support/mirrored-row.js';
import { describeUnlessMissing } from '../support/needs.js';
import { missingRedis, startRedis } from '../support/redis.js';
import { scratchFolder } from '../support/scratch.js';

it("shows a protected collection's metrics to the admin key alone", async () => {
  const data = scratchFolder();
  const engine = await Engine.open(resolveSettings({ data, concurrency: 1 }), SILENT);
  await mirrorRow(engine, 'mergers', { index: 'deals', id: 'a', source: { body: LEASE.text } });
  await engine.close();
  const [keyed, keyless] = [await startService({ data, ...KEYS }), await startService({ data })];
  await collectionWith(keyed.docqac, [LEASE], 'ordinary');
  expect((await keyed.ask(ADMIN, '/metrics')).text).toContain('documents{collection="mergers",state="ready"} 1');
  for (const { text } of [await keyed.ask(READER, '/metrics'), await keyless.ask(undefined, '/metrics')]) {
    expect(text).toContain('documents{collection="ordinary",state="ready"} 1');
    expect(text).not.toContain('mergers');
  }
});

describeUnlessMissing(missingRedis, 'when Redis is down', () => {
  it("names its host to the library's caller, and not over HTTP", async () => {
    const redis = await startRedis();
    const { docqac, ask } = await startService({ redis: `redis://127.0.0.1:${redis.port}` });
    await redis.kill();
    const { status, body, text } = await ask(undefined, '/v1/default/suggest?q=a&mode=instant');
    expect([status, body.error.code]).toEqual([503, 'unavailable']);
    expect(text).not.toMatch(new RegExp(`127\\.0\\.0\\.1|${redis.port}`));
    await expect(docqac.collection().get('a')).rejects.toThrow(`Redis at 127.0.0.1:${redis.port}`);
  });
});

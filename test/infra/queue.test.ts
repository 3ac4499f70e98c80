import { afterEach, expect, it, vi } from 'vitest';
import { AWKWARD_IDS, describeDeployments } from '../support/deployments.js';

const job = (id, kind = 'lexical') => ({ kind, collection: 'c', id });
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

describeDeployments('the queue', (deployment) => {
  const consumers = [];
  const held = [];
  const release = () => {
    for (const resume of held.splice(0)) resume();
  };
  afterEach(async () => {
    const stopped = consumers.splice(0).map((consumer) => consumer.stop());
    release();
    await Promise.all(stopped);
  });

  /** Returns the jobs as they start. Those that `holds` picks run until `release`. */
  function consume(kind, atOnce, holds = () => false) {
    const started = [];
    const run = async (each) => {
      started.push(each);
      if (holds(each)) await new Promise((resume) => held.push(resume));
    };
    consumers.push(deployment.queue.consume(kind, () => atOnce, run));
    return started;
  }

  it('merges equal jobs that wait, and runs the rest in order, whatever their ids', async () => {
    const jobs = AWKWARD_IDS.map((id) => job(id));
    await deployment.queue.add(jobs);
    await deployment.queue.add(jobs);
    expect(await deployment.queue.stats()).toMatchObject({ waiting: jobs.length, workers: 0 });
    const started = consume('lexical', 1);
    await eventually(async () => {
      expect(started).toEqual(jobs);
      expect(await deployment.queue.stats()).toMatchObject({ waiting: 0, oldestWaitingMs: 0, workers: 1 });
    });
  });

  it('runs a job that was added while its twin ran, after that twin', async () => {
    const started = consume('semantic', 4, ({ id }) => id === 'a');
    await deployment.queue.add([job('a', 'semantic')]);
    await eventually(() => expect(started).toHaveLength(1));
    await deployment.queue.add([job('a', 'semantic'), job('a', 'semantic'), job('b', 'semantic')]);
    await eventually(() => expect(started.map(({ id }) => id)).toEqual(['a', 'b']));
    release();
    await eventually(() => expect(started.map(({ id }) => id)).toEqual(['a', 'b', 'a']));
  });

  it('repeats a scheduled job, but never beside itself', async () => {
    const sync = { kind: 'sync', collection: 'c' };
    const started = consume('sync', 4, () => true);
    await deployment.queue.schedule(sync, 50);
    await eventually(() => expect(started).toEqual([sync]));
    await new Promise((resume) => setTimeout(resume, 1200));
    expect(started).toHaveLength(1);
    release();
    await eventually(() => expect(started).toHaveLength(2));
    await deployment.queue.schedule(sync, undefined);
  });

  it('keeps no kind of job waiting behind another', async () => {
    consume('lexical', 1, () => true);
    await deployment.queue.add(Array.from({ length: 100 }, (_, n) => job(`${n}`)));
    const folds = consume('fold', 1);
    await deployment.queue.add([{ kind: 'fold', collection: 'c' }]);
    await eventually(() => expect(folds).toHaveLength(1));
    expect((await deployment.queue.stats()).unfinished.lexical).toBe(100);
  });
});

import { LRUCache } from 'lru-cache';
import type { BlobName } from '../core/manifest.js';
import type { Reporter } from '../core/progress.js';
import type { Tries } from '../decoder/candidate.js';
import { PositionalIndex } from '../index/positional-index.js';
import { Trie } from '../index/trie.js';
import { serveParent } from '../infra/child-process.js';
import { GuidedSuggester, prepareDecoder } from '../search/inference/guided-suggester.js';
import type { ChildFunctions, Job, Outcome, ParentFunctions, Structure } from '../search/inference/protocol.js';

const STRUCTURE_CACHE_BYTES = 16 * 2 ** 20;

/**
 * A job's time counts for at most this multiple of its processor time. Clients that are turned away may ask again at once
 * and crowd this process out; if that made its jobs look long, still more would be turned away.
 */
const MOST_SLOWDOWN = 1.25;

const structures = new LRUCache<string, Trie | PositionalIndex>({
  maxSize: STRUCTURE_CACHE_BYTES,
  // One that is larger than its share still stays, or it would cross again at every keystroke.
  sizeCalculation: ({ bytes }) => Math.min(2 * bytes.length, STRUCTURE_CACHE_BYTES / 4),
});
let suggester: GuidedSuggester;
let turn: Promise<unknown> = Promise.resolve();

async function structureOf(job: number, name: Structure, key: string): Promise<Trie | PositionalIndex> {
  let structure = structures.get(key);
  if (!structure) {
    const bytes = await parent.structure(job, name);
    structure = name === 'positions' ? new PositionalIndex(bytes) : new Trie(bytes);
    structures.set(key, structure);
  }
  return structure;
}

async function triesOf({ id, tries }: Job): Promise<Tries | undefined> {
  if (!tries) return undefined;
  const { keys, ...rest } = tries;
  const opening = Object.entries(keys).map(async ([name, key]) => [
    name,
    key && (await structureOf(id, name as Structure, key)),
  ]);
  return { ...rest, ...Object.fromEntries(await Promise.all(opening)) };
}

async function run(job: Job): Promise<Outcome> {
  const [startMs, startUsage] = [performance.now(), process.cpuUsage()];
  const [document, ...related] = job.documents.map((each, n) => ({
    ...each,
    blob: (name: BlobName) => parent.blob(job.id, n, name),
  }));
  const { candidates } = await suggester.complete({ ...job, document, related, tries: await triesOf(job) });
  const { user, system } = process.cpuUsage(startUsage);
  const tookMs = Math.min(performance.now() - startMs, (MOST_SLOWDOWN * (user + system)) / 1000);
  return { candidates, tookMs, work: suggester.takeWork() };
}

const reporter: Reporter = {
  progress: (progress) => void parent.progress.asEvent(progress),
  notice: (message) => void parent.notice.asEvent(message),
};

const parent = serveParent<ParentFunctions>({
  async load(settings, mayRestart) {
    const prepared = await prepareDecoder(settings, reporter);
    if (mayRestart && prepared.graphs.wasStored) return 'built';
    suggester = await GuidedSuggester.load(settings, reporter, prepared);
    await suggester.warmUp();
    return 'ready';
  },

  complete(job) {
    const outcome = turn.then(() => run(job));
    turn = outcome.catch(() => {});
    return outcome;
  },
} satisfies ChildFunctions);

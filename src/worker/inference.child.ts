import type { BlobName } from '../core/manifest.js';
import type { Reporter } from '../core/progress.js';
import type { Tries } from '../decoder/candidate.js';
import { DocumentIndex } from '../index/document-index.js';
import { Trie } from '../index/trie.js';
import { serveParent } from '../infra/child-process.js';
import { GuidedSuggester, prepareDecoder } from '../search/inference/guided-suggester.js';
import type { ChildFunctions, InferenceRequest, Job, Outcome, ParentFunctions } from '../search/inference/protocol.js';

let suggester: GuidedSuggester;
let turn: Promise<unknown> = Promise.resolve();
/** Aborts when a job arrives. */
let idle = new AbortController();

/** The parent has the open document's phrases in memory. It reads other blobs from the store. */
function blobOf(job: number, document: number, name: BlobName): Promise<Uint8Array> {
  if (document > 0 || (name !== 'trie' && name !== 'concordance')) return parent.blob(job, document, name);
  return parent.structure(job, name === 'trie' ? 'content' : 'positions');
}

async function triesOf({ id, tries }: Job, document: DocumentIndex): Promise<Tries | undefined> {
  if (!tries) return undefined;
  const { keys, ...rest } = tries;
  const logs = (['documentLog', 'globalLog'] as const).map(async (name) => {
    const open = (bytes: Uint8Array) => ({ trie: new Trie(bytes), byteLength: bytes.length });
    const key = keys[name];
    return key ? (await suggester.structures.get(key, () => parent.structure(id, name).then(open))).trie : undefined;
  });
  const [{ content, positions }, documentLog, globalLog] = await Promise.all([document.phrases(), logs[0], logs[1]]);
  return { ...rest, content, positions, documentLog, globalLog };
}

async function requestOf(job: Job): Promise<InferenceRequest> {
  const [document, ...related] = job.documents.map(
    (each, n) => new DocumentIndex({ ...each, blob: (name) => blobOf(job.id, n, name) }, suggester.structures),
  );
  return { ...job, document, related, tries: await triesOf(job, document) };
}

async function run(job: Job): Promise<Outcome> {
  const { candidates } = await suggester.complete(await requestOf(job));
  return { candidates, work: suggester.takeWork() };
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

  complete(job, looksAhead) {
    idle.abort();
    idle = new AbortController();
    const { signal } = idle;
    const outcome = turn.then(() => run(job));
    const lookAhead = async ({ candidates }: Outcome): Promise<void> =>
      suggester.lookAhead({ ...(await requestOf(job)), candidates }, signal);
    // Nobody waits for the look-ahead. If it fails, so does the keystroke that needs its work, which reports that.
    turn = (looksAhead ? outcome.then(lookAhead) : outcome).catch(() => {});
    return outcome;
  },
} satisfies ChildFunctions);

// The semantic stage on one thread, by processor time.
//   npx tsx bench/semantic.ts speed DIR RELEASE [WORDS]   against RELEASE, a checkout of 0.1.0 with its packages
//   npx tsx bench/semantic.ts edit TEXT_FILE              one paragraph changed
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Document } from '../src/core/document.js';
import type { Blobs } from '../src/core/manifest.js';
import { SILENT } from '../src/core/progress.js';
import { readDocuments } from '../src/eval/dataset.js';
import { shuffled } from '../src/eval/random.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { compileLexical } from '../src/ingest/stages/lexical-stage.js';
import type { EarlierBlobs } from '../src/ingest/stages/reuse.js';
import { compileSemantic } from '../src/ingest/stages/semantic-stage.js';
import { loadEmbedder } from '../src/model/embedder.js';
import { packAll } from '../src/store/packing.js';
import { wordsIn } from './corpus.js';
import { hardware, printTable } from './harness.js';

const WARM_UP_WORDS = 10_000;

const [part, input, release, mostWords = '60000'] = process.argv.slice(2);
const settings = resolveSettings();

async function withSeconds<Result>(work: () => Result | Promise<Result>): Promise<[Result, number]> {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  return [result, (user + system) / 1e6];
}

/** Runs both stages and packs their blobs, as a worker's children do. */
function stagesOf(
  lexical: typeof compileLexical,
  semantic: typeof compileSemantic,
  embedder: Awaited<ReturnType<typeof loadEmbedder>>,
) {
  const packed = (blobs: Blobs) => ({ blobs, packed: packAll(blobs) });
  return async (document: Document, earlier?: EarlierBlobs) => {
    const [{ blobs }, lexicalSeconds] = await withSeconds(() => packed(lexical(document).blobs));
    const sources = { chunks: blobs.chunks as Uint8Array, earlier };
    const [result, semanticSeconds] = await withSeconds(() =>
      semantic(document, sources, embedder, SILENT).then(packed),
    );
    return { ...result, lexicalSeconds, semanticSeconds };
  };
}

async function releasedStages(): Promise<ReturnType<typeof stagesOf>> {
  const files = ['ingest/lexical-stage', 'ingest/semantic-stage', 'model/embedder'];
  const modules = files.map((file) => import(pathToFileURL(resolve(release, 'src', `${file}.ts`)).href));
  const old = Object.assign({}, ...(await Promise.all(modules)));
  return stagesOf(
    old.compileLexical,
    old.compileSemantic,
    await old.loadEmbedder(settings, SILENT, { tokenStates: true }),
  );
}

const own = stagesOf(compileLexical, compileSemantic, await loadEmbedder(settings, SILENT, { forChunks: true }));

/** The two take turns at each document, so that they share whatever slows the machine. */
async function speed(): Promise<void> {
  const sides = [await releasedStages(), own];
  const seconds = [0, 0];
  let [seen, words] = [0, 0];
  for (const document of shuffled(await readDocuments(input), 1, ({ id }) => id)) {
    const isTimed = seen >= WARM_UP_WORDS;
    for (const [n, side] of sides.entries()) seconds[n] += (await side(document)).semanticSeconds * Number(isTimed);
    const { length } = wordsIn([document]);
    seen += length;
    words += isTimed ? length : 0;
    if (words >= Number(mostWords)) break;
  }
  printTable(
    ['words', '0.1.0, words a second', 'now', 'ratio'],
    [[words, words / seconds[0], words / seconds[1], seconds[0] / seconds[1]]],
  );
}

async function edit(): Promise<void> {
  const text = readFileSync(input, 'utf8');
  const start = text.indexOf('\n\n', text.length / 3) + 2;
  const paragraph =
    'A session ticket lets a client resume an earlier session without a full handshake. Rotate its key each day.';
  const edited = { id: input, text: text.slice(0, start) + paragraph + text.slice(text.indexOf('\n\n', start)) };
  const { blobs } = await own({ id: input, text });
  const runs = {
    'the edit': await own(edited, blobs as EarlierBlobs),
    'a fresh ingest': await own(edited),
  };
  const [reused, fresh] = Object.values(runs).map(({ packed }) =>
    Object.values(packed)
      .map(({ hash }) => hash)
      .join(),
  );
  if (reused !== fresh) throw new Error('The edit gave other blobs than a fresh ingest.');
  printTable(
    ['seconds', 'lexical', 'semantic', 'both'],
    Object.entries(runs).map(([name, run]) => [
      name,
      run.lexicalSeconds,
      run.semanticSeconds,
      run.lexicalSeconds + run.semanticSeconds,
    ]),
  );
  printTable(
    ['blob', 'KB'],
    Object.entries(runs['the edit'].packed).map(([name, { bytes }]) => [name, bytes.length / 1000]),
  );
}

console.log(`${hardware()}, one thread.\n`);
await (part === 'edit' ? edit() : speed());

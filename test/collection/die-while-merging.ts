// Merges a collection's segments, and is killed straight after its nth write. It exits with 0 if there are fewer.
//   node --import tsx die-while-merging.ts SETTINGS_JSON COLLECTION N

import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { merge } from '../../src/ingest/collection-index/merge.js';
import { segmentTasks } from '../../src/ingest/collection-index/segment-tasks.js';
import { readCatalog } from '../../src/store/catalog.js';
import { openStore } from '../../src/store/open.js';
import { collectGarbage } from '../../src/store/segments.js';

const [given, name, last] = process.argv.slice(2);
const store = await openStore(resolveSettings(JSON.parse(given)), SILENT);
const collection = store.collection(name);
let writes = 0;
let turn = Promise.resolve();

/** Writes take turns, so that none after the nth is under way. */
function counting(values) {
  for (const method of ['set', 'replace', 'delete'].filter((each) => values[each])) {
    const write = values[method].bind(values);
    values[method] = (...args) => {
      turn = turn.then(async () => {
        const result = await write(...args);
        if (++writes === Number(last)) process.kill(process.pid, 'SIGKILL');
        return result;
      });
      return turn;
    };
  }
  return values;
}

const partsOf = collection.segmentParts.bind(collection);
counting(collection.values);
collection.segmentParts = (id) => counting(partsOf(id));
await merge(collection, (await readCatalog(collection)).segments, segmentTasks);
await collectGarbage(collection);
await store.close();

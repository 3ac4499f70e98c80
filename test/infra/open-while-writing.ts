// Usage: node --import tsx open-while-writing.ts write|open FOLDER NAME. It runs until it is killed.
import { setImmediate } from 'node:timers/promises';
import { SqliteBackend } from '../../src/infra/embedded/sqlite-backend.js';

const [role, folder, name] = process.argv.slice(2);
const writer = role === 'write' ? await SqliteBackend.open(folder) : undefined;
for (let n = 0; ; n++) {
  if (writer) {
    await writer.commit('s', { sets: [{ name, add: [String(n)] }], increment: { [name]: 1 } });
  } else {
    const backend = await SqliteBackend.open(folder);
    await backend.counters('s');
    await backend.close();
    await setImmediate();
  }
  console.log(n);
}

import { truncateSync } from 'node:fs';
import { ABORT } from 'lmdb';
import { serveParent } from '../child-process.js';
import { dataFileIn, extentOf, openDatabase } from './database.js';

const functions = {
  /**
   * For a file that ends before its last page. If a missing page is in use, this process dies of SIGBUS. If all are
   * free, the file gets its full length, so that the next start needs no probe.
   */
  async probe(folder: string): Promise<void> {
    const database = openDatabase(folder);
    database.getRange().forEach(() => {});
    // A write reads the list of free pages.
    database.transactionSync(() => {
      database.putSync(Buffer.from('probe'), Buffer.alloc(0));
      return ABORT;
    });
    // Under the write lock, no other process can be extending the file.
    database.transactionSync(() => {
      const { size, end } = extentOf(database, folder);
      if (size < end) truncateSync(dataFileIn(folder), end);
      return ABORT;
    });
    await database.close();
  },
};

export type ProbeFunctions = typeof functions;

serveParent(functions);

import type { Command } from 'commander';
import { resolveSettings } from '../../infra/settings/settings.js';
import { GRACE_SETTINGS } from '../../infra/settings/storage.js';
import { addCommand, EXIT, type Invocation } from '../command.js';
import { counted } from '../ingestion-reports.js';
import { printError, printResult } from '../output.js';
import { amount } from '../progress-display.js';
import { withCollection } from '../session.js';

/** The word that stands for Redis or the data folder itself. A folder of that name is ./store. */
const STORE = 'store';

/** These commands say where the blobs are, so a --blobs that differs from the store's location must not stop them. */
const withStore: typeof withCollection = ({ settings, collection }, work) =>
  withCollection({ settings: { ...settings, blobs: undefined }, collection }, work);

const placeIn = ({ args: [blobs] }: Invocation<unknown>): string => resolveSettings({ blobs }).blobs as string;
const inPlace = (location: string | undefined): string => `The blobs are in ${location ?? 'the store itself'}.`;

export function addStorageCommands(program: Command): void {
  addCommand(program, {
    usage: 'purge',
    summary: 'Remove now what is left of deleted and replaced text, and shrink the data folder',
    examples: ['docqac purge'],
    settings: [GRACE_SETTINGS],
    run: (invocation) =>
      withCollection(invocation, async (_collection, engine) => {
        await engine.purge(invocation.collection);
        printResult(invocation.json, { purged: invocation.collection }, ({ purged }) => [`Purged "${purged}".`]);
      }),
  });
  const blobs = program.command('blobs').description('Keep documents and their indexes in a folder or a bucket');
  addCommand(blobs, {
    usage: 'where',
    summary: 'Print where the blobs are',
    examples: ['docqac blobs where --redis redis://localhost:6379'],
    run: (invocation) =>
      withStore(invocation, async (_collection, { store }) => {
        const location = await store.blobLocation();
        printResult(invocation.json, { location: location ?? STORE }, () => [inPlace(location)]);
      }),
  });
  addCommand(blobs, {
    usage: 'move <place>',
    summary: `Move the blobs of every collection to a folder, to s3://BUCKET/PREFIX or to "${STORE}", while it serves`,
    examples: ['docqac blobs move s3://my-bucket/docqac --redis redis://localhost:6379', 'docqac blobs move store'],
    settings: [GRACE_SETTINGS],
    run: (invocation) =>
      withStore(invocation, async (_collection, { store }, display) => {
        const place = placeIn(invocation);
        const report = await store.moveBlobs(place === STORE ? undefined : place, display);
        const location = await store.blobLocation();
        display.clear();
        for (const id of report.unreadable)
          printError(`${id} is damaged, and was not moved. Ingest it again, or delete it.`);
        if (report.unreadable.length > 0) process.exitCode = EXIT.someInputsFailed;
        printResult(invocation.json, { ...report, location: location ?? STORE }, ({ documents, bytes }) => [
          `Moved ${counted(documents, 'document')}, ${amount(bytes, 'bytes')}. ${inPlace(location)}`,
        ]);
      }),
  });
  addCommand(blobs, {
    usage: 'relocate <place>',
    summary: 'Tell the store that its folder or bucket, with all that is in it, has a new path or endpoint',
    examples: ['docqac blobs relocate /mnt/new-disk/blobs'],
    run: (invocation) =>
      withStore(invocation, async (_collection, { store }) => {
        await store.relocateBlobs(placeIn(invocation));
        const location = await store.blobLocation();
        printResult(invocation.json, { location }, () => [inPlace(location)]);
      }),
  });
}

import { type CFolder, Reader } from '@kenjiuno/msgreader/lib/Reader.js';
import { asBuffer } from '../../../infra/backend.js';
import type { Layout } from '../layout.js';
import type { AttachmentReader } from '../mail/message.js';
import { encrypted, unsupported } from '../refusals.js';

/** A sound file has each of its sectors, of 64 bytes at least, in one chain, and each entry in one folder. */
const SMALLEST_SECTOR = 64;

/** The libraries follow a file's links without end if they form a circle, so each link is followed once here first. */
function openChecked(bytes: Uint8Array): CFolder {
  const reader = new Reader(new Uint8Array(bytes).buffer);
  let stepsLeft = (2 * bytes.length) / SMALLEST_SECTOR;
  const step = (): void => {
    if (stepsLeft-- < 0) throw new Error('its parts are linked in a circle');
  };
  const { getNextBlockInner, createPropertyHierarchy } = Reader.prototype as unknown as Record<string, Method>;
  Object.assign(reader, {
    getNextBlockInner(...given: unknown[]): unknown {
      step();
      return getNextBlockInner.apply(reader, given);
    },
    createPropertyHierarchy(entries: object[], folder: unknown): unknown {
      const get = (_: unknown, index: string): unknown => step() ?? entries[Number(index)];
      return createPropertyHierarchy.call(reader, new Proxy({}, { get }), folder);
    },
  });
  reader.parse();
  const check = (folder: CFolder): void => {
    for (const { length, provider } of folder.fileNameSets()) {
      if (length > bytes.length) throw new Error('it is cut short');
      provider();
    }
    folder.subFolders().forEach(check);
  };
  check(reader.rootFolder());
  stepsLeft = Infinity;
  return reader.rootFolder();
}

type Method = (...given: unknown[]) => unknown;

/** Word 97 files and Outlook messages are both compound files, told apart by their streams. */
export async function readCompoundFile(
  bytes: Uint8Array,
  { readAttachment }: { readAttachment: AttachmentReader },
): Promise<Layout> {
  const root = openChecked(bytes);
  const streams = root.fileNames();
  // Office wraps a password-protected file of its newer formats in this container.
  if (streams.includes('EncryptedPackage')) throw encrypted();
  const word = root.readFile('WordDocument');
  if (word) return (await import('./word97.js')).readWord97(bytes, asBuffer(word));
  if (streams.includes('__properties_version1.0')) {
    return (await import('../mail/outlook.js')).readOutlookMessage(bytes, readAttachment);
  }
  throw unsupported('in a binary format of Office 97 to 2003 other than Word and Outlook');
}

import type { FileRules } from '../../core/page-wire.js';

/** `id` is the file's name, or its path below the folder that was dropped, as on the command line. */
export interface DroppedFile {
  id: string;
  isInFolder?: boolean;
  read(): Promise<File>;
}

export const chosenFile = (file: File): DroppedFile => ({ id: file.name, read: async () => file });

/** In lower case; that of the packed file for `NAME.gz`. */
export const extensionOf = (id: string): string => /\.([^./]+?)(\.gz)?$/.exec(id.toLowerCase())?.[1] ?? '';

/** A reader gives a folder's entries in batches, and an empty one at the end. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    entries.push(...batch);
  }
}

async function* walk(folder: FileSystemDirectoryEntry, path: string, ignored: RegExp): AsyncGenerator<DroppedFile> {
  let entries: FileSystemEntry[];
  try {
    entries = await entriesOf(folder);
  } catch (error) {
    return yield { id: path || folder.name, read: () => Promise.reject(error) };
  }
  for (const entry of entries.filter(({ name }) => !ignored.test(name))) {
    const id = path + entry.name;
    const read = (): Promise<File> => new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle));
    if (entry.isDirectory) yield* walk(entry as FileSystemDirectoryEntry, `${id}/`, ignored);
    else yield { id, isInFolder: true, read };
  }
}

/** The files of a drop, with those in its folders. Call it during the event: the browser empties the transfer after it. */
export async function droppedFiles({ items }: DataTransfer, rules: FileRules): Promise<DroppedFile[]> {
  const dropped = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files: DroppedFile[] = [];
  for (const { entry, file } of dropped) {
    if (entry?.isDirectory) {
      for await (const each of walk(entry as FileSystemDirectoryEntry, '', new RegExp(rules.ignored))) files.push(each);
    } else if (file) files.push(chosenFile(file));
  }
  return files;
}

import { setImmediate } from 'node:timers/promises';

const closedFolders = new Set<string>();

export function noteClosed(folder: string): void {
  closedFolders.add(folder);
}

/**
 * The binding finalises statements only when they are collected, and until then a closed connection keeps its files
 * open. A new connection would share that one's locks, which are gone if the program has meanwhile copied the folder.
 */
export async function releaseClosed(folder: string): Promise<void> {
  if (!closedFolders.has(folder)) return;
  const [v8, vm] = await Promise.all([import('node:v8'), import('node:vm')]);
  v8.setFlagsFromString('--expose-gc');
  vm.runInNewContext('gc')();
  // Native finalisers run in the next turn.
  await setImmediate();
  closedFolders.delete(folder);
}

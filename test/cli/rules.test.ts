import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCommand } from '../support/command.js';
import { scratchFolder } from '../support/scratch.js';

it('sets rules, and reports on, restores and drops their collections', async () => {
  const [data, restored, folder] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const file = join(folder, 'synonyms.txt');
  const run = async (store, ...args) => {
    const { stdout, stderr } = await runCommand([...args, '--data', store]);
    return stdout + stderr;
  };
  writeFileSync(file, '# Furniture\r\ncouch, sofa\r\n');
  expect(await run(data, 'synonyms', 'import', file, '--collection', 'shop')).toContain('1 synonym rule and 0 pins');
  await run(data, 'pins', 'add', '--query', 'time off', '--document', 'a.md', '--collection', 'staff');
  expect(await run(data, 'status')).toMatch(/^shop\n {2}queued.*\nstaff\n.*2 collections: no documents/s);
  expect(await run(data, 'backup', folder)).toBe('Backed up 2 collections.\n');
  expect(await run(restored, 'restore', folder)).toBe('Restored 2 collections.\n');
  expect(await run(restored, 'pins', 'list', '--collection', 'staff')).toBe('query "time off" → a.md\n');
  await run(restored, 'collections', 'drop', 'staff');
  expect(await run(restored, 'collections', 'list')).toBe('shop: no documents\n');
});

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { afterEach, expect, it, vi } from 'vitest';
import { addCommand } from '../../src/cli/command.js';
import { runCommand } from '../support/command.js';
import { about, folderWith } from '../support/ingestion.js';
import { scratchFolder } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

async function flagsWith(value, ...args) {
  for (const name of ['PUBLIC', 'NO_WAIT', 'JSON']) vi.stubEnv(`DOCQAC_${name}`, value);
  const program = new Command();
  const run = vi.fn();
  const flags = [new Option('--public'), new Option('--no-wait')];
  addCommand(program, { usage: 'go', summary: '', examples: [], flags, run });
  await program.parseAsync(['go', ...args], { from: 'user' });
  const [[{ flags: given, json }]] = run.mock.calls;
  return [given.public === true, !given.wait, json];
}

it.each(['1', 'true', 'TRUE', 'yes', 'Y', 'on', ' On\r'])('turns a switch on for %j', async (value) => {
  expect(await flagsWith(value)).toEqual([true, true, true]);
});

it.each([undefined, '', '0', 'False', 'no', 'n', 'off', 'OFF', 'false '])('leaves it off for %j', async (value) => {
  expect(await flagsWith(value)).toEqual([false, false, false]);
});

it.each(['of', 'none', 'disabled', '2', '"false"'])('refuses %j by the name of the variable', async (value) => {
  await expect(flagsWith(value)).rejects.toThrow(/DOCQAC_PUBLIC must be true/);
});

it.each(['off', 'nonsense'])('lets a flag outrank the value %j', async (value) => {
  expect(await flagsWith(value, '--public', '--no-wait', '--json')).toEqual([true, true, true]);
});

it('prunes nothing unless the variables say so', async () => {
  const data = scratchFolder();
  const folder = folderWith({ 'a.txt': about('valve') });
  const ingest = (env) => runCommand(['ingest', folder, '--lexical-only', '--data', data], { env });
  const without = (value) => ingest({ DOCQAC_PRUNE: value, DOCQAC_FORCE: value });
  await ingest({ DOCQAC_PUBLIC: 'belongs to another command' });
  rmSync(join(folder, 'a.txt'));
  expect(await without('never')).toMatchObject({ status: 2, stderr: expect.stringContaining('DOCQAC_PRUNE') });
  expect((await without('off')).stdout).not.toContain('pruned');
  expect((await without('on')).stdout).toContain('1 pruned');
});

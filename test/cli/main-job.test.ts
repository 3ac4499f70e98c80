import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { runCommand, startCommand } from '../support/command.js';
import { describeUnlessMissing } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';

const env = { DOCQAC_DATA: scratchFolder() };
const docqac = (...args) => runCommand(args, { env });
const PATIENT = { timeout: 100_000 };

beforeAll(async () => {
  expect(await docqac('ingest', 'samples/lease.md')).toMatchObject({ status: 0 });
});

describe('suggest', () => {
  it('completes with the real model', async () => {
    const { status, stdout } = await docqac('suggest', 'sec', '--document', 'lease.md', '--json');
    expect(status).toBe(0);
    const { mode, suggestions } = JSON.parse(stdout);
    expect(mode).toBe('guided');
    expect(suggestions.slice(0, 2).map(({ text }) => text.toLowerCase())).toContain('security deposit');
  });

  it('prints a line for each suggestion, and takes flags from variables', async () => {
    const variables = { ...env, DOCQAC_MODE: 'instant', DOCQAC_SIZE: '3', DOCQAC_JSON: 'false' };
    const { stdout } = await runCommand(['suggest', 'te'], { env: variables });
    expect(stdout).toMatch(/^(te.*\n){3}$/i);
  });

  it('says what to do and answers instantly where the model cannot be had', async () => {
    const offline = { ...env, HF_HUB_OFFLINE: '1', DOCQAC_MODELS: scratchFolder() };
    const { status, stdout, stderr } = await runCommand(['suggest', 'sec', '--json'], { env: offline });
    expect({ status, mode: JSON.parse(stdout).mode }).toEqual({ status: 0, mode: 'instant' });
    expect(stderr).toMatch(/docqac models pull/);
  });

  it('names an unknown document, and makes no folder where there is no data', async () => {
    const data = join(scratchFolder(), 'none');
    const { status, stderr } = await docqac('suggest', 'a', '--document', 'nope', '--data', data);
    expect({ status, made: existsSync(data) }).toEqual({ status: 2, made: false });
    expect(stderr).toMatch(/no document "nope"/);
  });

  it('refuses a bad setting by name', async () => {
    const { status, stderr } = await docqac('suggest', 'a', '--prompt', 'P+X');
    expect(status).toBe(2);
    expect(stderr).toMatch(/--prompt.*P\+TUK/);
  });
});

const hasScript = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');

describeUnlessMissing(hasScript ? undefined : "util-linux's script", 'suggest on a terminal', () => {
  it('completes as one types, and shows the passage', async () => {
    const command = `"${process.execPath}" dist/cli.js suggest --document lease.md`;
    const terminal = spawn('script', ['-qec', command, '/dev/null'], { env: { ...process.env, ...env } });
    let screen = '';
    terminal.stdout.setEncoding('utf8').on('data', (text) => {
      screen += text;
    });
    await expect.poll(() => screen, PATIENT).toMatch(/Tab complete/);
    terminal.stdin.write('security d');
    await expect.poll(() => screen, PATIENT).toMatch(/› security d[^›]*security deposit/i);
    terminal.stdin.write('\t\r');
    await expect.poll(() => screen, PATIENT).toMatch(/lease\.md · .*Security Deposit/);
    terminal.stdin.write('\x03');
    expect(await once(terminal, 'close')).toEqual([0, null]);
  });
});

it('imports queries, blocks terms and shows passages', async () => {
  const log = join(scratchFolder(), 'log.jsonl');
  writeFileSync(log, '{"query": "deposit and interest", "document": "lease.md", "count": 9}\nnot json\n');
  const imported = await docqac('queries', 'import', log);
  expect(imported).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Imported 1/),
    stderr: expect.stringMatching(/line 2/),
  });
  const instant = async () => (await docqac('suggest', 'dep', '--document', 'lease.md', '--mode', 'instant')).stdout;
  expect(await instant()).toMatch(/^deposit and interest\n/);
  expect((await docqac('blocklist', 'add', 'interest')).stdout).toBe('interest\n');
  expect(await instant()).not.toMatch(/interest/);
  expect((await docqac('passages', 'security', 'deposit', '--size', '1')).stdout).toMatch(
    /^lease\.md · .*Security Deposit\n/,
  );
});

it('serves the files that it is given, keeps prefixes out of its log, and stops on SIGTERM', async () => {
  const server = startCommand(['serve', 'samples', '--port', '0', '--data', scratchFolder(), '--log-level', 'debug']);
  await expect.poll(() => server.output.stdout, PATIENT).toMatch(/http:\/\/127\.0\.0\.1:\d+/);
  const [url] = server.output.stdout.match(/http:\S+/);
  const answer = await (await fetch(`${url}/v1/default/suggest?q=securi&document=lease.md`)).json();
  expect(answer.suggestions[0].text).toMatch(/^security/i);

  const second = await runCommand(['serve', '--port', new URL(url).port, '--data', scratchFolder()]);
  expect(second).toMatchObject({ status: 2, stderr: expect.stringMatching(/in use/) });

  server.child.kill('SIGTERM');
  expect(await server.finished).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/securi/) });
});

it('has an example in the help of every command', async () => {
  const commandsIn = (help) =>
    [...(help.split('Commands:')[1] ?? '').matchAll(/^ {2}(?!help)([a-z-]+)/gm)].map((match) => match[1]);
  const check = async (path) => {
    const { stdout } = await docqac(...path, '--help');
    const commands = commandsIn(stdout);
    if (commands.length === 0) expect(stdout).toMatch(new RegExp(`Examples:\\n.*docqac ${path.join(' ')}`, 's'));
    for (const command of commands) await check([...path, command]);
  };
  await check([]);
});

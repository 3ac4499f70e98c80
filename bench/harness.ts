import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Pool } from 'undici';
import { quantile } from '../src/eval/statistics.js';

export { quantile };

export const CLI = createRequire(import.meta.url).resolve('#dist/cli.js');

const SCRATCH = mkdtempSync(join(tmpdir(), 'docqac-bench-'));
process.on('exit', () => rmSync(SCRATCH, { recursive: true, force: true }));

/** An empty folder that is removed when the benchmark ends. */
export const scratchFolder = (): string => mkdtempSync(join(SCRATCH, 'folder-'));

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/** Milliseconds that the work took. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Three significant digits, never in exponent form. */
export function figure(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function printTable(header: readonly string[], rows: readonly (readonly (string | number)[])[]): void {
  const line = (cells: readonly (string | number)[]): string =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`;
  console.log([line(header), line(header.map(() => '---')), ...rows.map(line), ''].join('\n'));
}

/** The most memory that a running process has held. Linux only. */
export function peakMegabytes({ pid }: { pid?: number }): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

export function hardware(): string {
  return `${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`;
}

/** Runs the built command to its end, and throws if it fails. */
export async function runCli(args: readonly string[]): Promise<void> {
  const [status] = await once(
    spawn(process.execPath, [CLI, ...args], { stdio: ['ignore', 'ignore', 'inherit'] }),
    'exit',
  );
  if (status !== 0) throw new Error(`docqac ${args[0]} ended with status ${status}.`);
}

/** Keep-alive connections to one server. The same client times docqac and its peers. */
export class HttpClient {
  readonly #pool: Pool;

  constructor(url: string, connections = 64) {
    this.#pool = new Pool(url, { connections });
  }

  async json<Reply>(
    path: string,
    { method = 'GET', body, headers }: { method?: string; body?: unknown; headers?: Record<string, string> } = {},
  ): Promise<Reply> {
    const reply = await this.#pool.request({
      path,
      method: method as 'GET',
      headers: body === undefined ? headers : { 'content-type': 'application/json', ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    if (reply.statusCode >= 400) throw new Error(`${method} ${path}: ${reply.statusCode} ${await reply.body.text()}`);
    return reply.body.json() as Promise<Reply>;
  }

  close(): Promise<void> {
    return this.#pool.close();
  }
}

export interface RunningServer {
  url: string;
  process: ChildProcess;
  client: HttpClient;
  stop(): Promise<void>;
}

/** Starts the built `docqac serve` on a free port. */
export async function startServer(args: readonly string[]): Promise<RunningServer> {
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json', '--log-level', 'warn', ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  process.on('exit', () => child.kill());
  for await (const line of createInterface(child.stdout)) {
    const { url } = JSON.parse(line) as { url: string };
    const client = new HttpClient(url);
    const stop = async (): Promise<void> => {
      await client.close();
      child.kill();
      await exited;
    };
    return { url, process: child, client, stop };
  }
  throw new Error('docqac serve ended before it was listening.');
}

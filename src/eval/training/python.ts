import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { DocqacError } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';

const ON_WINDOWS = process.platform === 'win32';
/** How many characters are kept from the end of a failing program's messages. */
const COMPLAINT_LENGTH = 1500;
/** Without these settings glibc frees and remaps each large tensor, which slows training on a CPU. */
const ALLOCATOR = { MALLOC_MMAP_THRESHOLD_: String(2 ** 30), MALLOC_TRIM_THRESHOLD_: String(2 ** 31 - 1) };

export const trainingFile = (name: string): string => createRequire(import.meta.url).resolve(`#training/${name}`);

/** Resolves with undefined if the program succeeds, and with its error output if not. */
export function runProgram(
  program: string,
  args: readonly string[],
  onLine: (line: string) => void = () => {},
): Promise<string | undefined> {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], env: { ...ALLOCATOR, ...process.env } });
  const stop = (): boolean => child.kill();
  let complaint = '';
  process.once('exit', stop);
  createInterface(child.stdout).on('line', onLine);
  child.stderr.setEncoding('utf8').on('data', (text) => {
    complaint = (complaint + text).slice(-COMPLAINT_LENGTH);
  });
  return new Promise<string | undefined>((done) => {
    child.on('error', (error) => done(error.message));
    child.on('close', (status, signal) =>
      done(status === 0 ? undefined : complaint.trim() || (signal ?? `status ${status}`)),
    );
  }).finally(() => process.off('exit', stop));
}

/** Runs one of the training scripts to its end. */
export async function runScript(
  python: string,
  script: string,
  flags: Record<string, string | number>,
  onLine?: (line: string) => void,
): Promise<void> {
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const complaint = await runProgram(python, [trainingFile(script), ...args], onLine);
  if (complaint)
    throw new DocqacError('internal', `The training script failed, and nothing was changed:\n${complaint}`);
}

/** Checks a Python by starting the script, which imports all its dependencies before it reads its arguments. */
const complaintOf = (python: string): Promise<string | undefined> =>
  runProgram(python, [trainingFile('train_adapter.py'), '--check']);

function noPython(problem: string, complaint: string): DocqacError {
  const remedy = `Install Python 3.10 or later, run "pip install -r ${trainingFile('requirements.txt')}", and pass that Python with --python.`;
  return new DocqacError('unavailable', `${problem}: ${complaint.split('\n').at(-1)}\n${remedy}`);
}

/** Finds a Python that can train: the named one, docqac's virtual environment, the system's, or a new environment. */
export async function findPython(
  { python, models }: { python?: string; models: string },
  reporter: Reporter,
): Promise<string> {
  if (python !== undefined) {
    const complaint = await complaintOf(python);
    if (complaint) throw noPython(`${python} cannot run the training script`, complaint);
    return python;
  }
  const folder = resolve(models, 'python');
  const own = join(folder, ON_WINDOWS ? 'Scripts/python.exe' : 'bin/python');
  const system = ON_WINDOWS ? 'python' : 'python3';
  for (const candidate of [own, system]) if (!(await complaintOf(candidate))) return candidate;

  reporter.notice(
    `Training needs PyTorch and Transformers. Installing them once in ${folder}; this can take several gigabytes.`,
  );
  const install = ['-m', 'pip', 'install', '--no-input', '-r', trainingFile('requirements.txt')];
  const complaint =
    (await runProgram(system, ['-m', 'venv', folder])) ??
    (await runProgram(own, install, (line) => /^(Downloading|Installing)/.test(line) && reporter.notice(line))) ??
    (await complaintOf(own));
  if (complaint) throw noPython(`Cannot set up Python in ${folder}`, complaint);
  return own;
}

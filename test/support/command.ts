import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

/** Starts the built `docqac` command. `finished` gives its exit status and all that it printed. */
export function startCommand(args, options = {}) {
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], {
    ...options,
    env: { ...process.env, ...options.env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const finished = once(child, 'close').then(([status]) => ({ status, ...output }));
  return { child, output, finished };
}

export function runCommand(args, options) {
  return startCommand(args, options).finished;
}

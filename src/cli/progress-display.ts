import type { Progress, Reporter } from '../core/progress.js';
import { printable } from './output.js';

/** Work that ends sooner than this shows nothing. */
const QUIET_MS = 500;
const TERMINAL_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 5000;

export function amount(value: number, unit: string): string {
  if (unit === 'bytes') return `${(value / 1e6).toFixed(1)} MB`;
  return `${value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 })} ${unit}`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function describeProgress({ task, unit, done, total }: Progress, perSecond: number): string {
  const parts = [total ? `${Math.floor((100 * done) / total)}% of ${amount(total, unit)}` : amount(done, unit)];
  if (perSecond > 0) parts.push(`${amount(perSecond, unit)}/s`);
  if (perSecond > 0 && total && done < total) parts.push(`${duration((total - done) / perSecond)} left`);
  return `${task}: ${parts.join(', ')}`;
}

/** Shows progress on standard error: one line that is redrawn on a terminal, a line every few seconds elsewhere. */
export class ProgressDisplay implements Reporter {
  readonly #starts = new Map<string, { atMs: number; done: number }>();
  #nextDrawMs = performance.now() + QUIET_MS;
  #lineIsDrawn = false;

  progress(progress: Progress): void {
    const now = performance.now();
    const start = this.#starts.get(progress.task) ?? { atMs: now, done: progress.done };
    this.#starts.set(progress.task, start);
    if (progress.done === progress.total) this.clear();
    if (now < this.#nextDrawMs || progress.done === progress.total) return;
    const line = printable(describeProgress(progress, (1000 * (progress.done - start.done)) / (now - start.atMs || 1)));
    this.clear();
    const { isTTY, columns } = process.stderr;
    process.stderr.write(isTTY ? line.slice(0, (columns || 80) - 1) : `${line}\n`);
    this.#lineIsDrawn = isTTY;
    this.#nextDrawMs = now + (isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
  }

  notice(message: string): void {
    this.clear();
    process.stderr.write(`${printable(message)}\n`);
  }

  /** Call before printing a result. */
  clear(): void {
    if (this.#lineIsDrawn) process.stderr.write('\r\x1b[K');
    this.#lineIsDrawn = false;
  }
}

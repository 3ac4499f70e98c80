import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { EvalOptions } from '../../eval/evaluate.js';
import { DECODER_SETTINGS, MODEL_FILE_SETTINGS, RERANKER_SETTINGS } from '../../infra/settings/model.js';
import { addCommand } from '../command.js';
import { printResult } from '../output.js';
import { ProgressDisplay } from '../progress-display.js';

type Flags = Omit<EvalOptions, 'keep'> & { chart?: string; data?: string; redis?: string };

export function positiveInteger(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1.');
}

export function addEvalCommands(program: Command): void {
  addCommand<Flags>(program, {
    usage: 'eval <dir>',
    summary:
      'Measure quality on a folder with documents.jsonl, and queries.jsonl for suggestions or questions.jsonl for passages. With --data or --redis, the ingested documents are kept for the next run',
    examples: [
      'docqac eval my-benchmark',
      'docqac eval my-benchmark --systems stock,instant --skip-sbmrr',
      'docqac eval my-benchmark --log simulated --sample 200',
    ],
    settings: [MODEL_FILE_SETTINGS, DECODER_SETTINGS, RERANKER_SETTINGS],
    flags: [
      new Option(
        '--systems <names>',
        'the rows, separated by commas, or all (default: docc,stock,instant,guided)',
      ).argParser((names) => names.split(',').map((name) => name.trim())),
      new Option('--sample <n>', 'take at most this many questions, and queries of each split').argParser(
        positiveInteger,
      ),
      new Option('--seed <n>', 'fixes the sample and the simulated log').argParser(positiveInteger).default(1),
      new Option('--log <file>', 'past searches; or "simulated"; or "by-day" to split dated queries'),
      new Option('--flatten', 'remove heading marks and line breaks from the documents'),
      new Option('--skip-sbmrr', 'leave out SBMRR, which embeds every suggestion'),
      new Option('--chart <file>', 'write an SVG of MRR by prefix length'),
    ],
    async run({ settings, json, flags, args: [folder] }) {
      const { evaluate } = await import('../../eval/evaluate.js');
      const { evaluateQuestions } = await import('../../eval/questions.js');
      const { describeQuestions, describeReport } = await import('../../eval/table.js');
      const display = new ProgressDisplay();
      const keep = flags.data !== undefined || flags.redis !== undefined;
      const log = flags.log ?? (flags.systems?.includes('all') ? 'simulated' : undefined);
      const options = { ...flags, log, keep };
      const [hasQueries, hasQuestions] = ['queries', 'questions'].map((name) =>
        existsSync(join(folder, `${name}.jsonl`)),
      );
      // These flags are about suggestions alone, and flattening would move the answers.
      const isForSuggestions = [flags.systems, flags.log, flags.flatten, flags.chart].some(
        (flag) => flag !== undefined,
      );
      const asksQuestions = hasQuestions && !isForSuggestions;
      const clear = (): void => display.clear();
      const report =
        hasQueries || !asksQuestions ? await evaluate(folder, options, settings, display).finally(clear) : undefined;
      const passages = asksQuestions
        ? await evaluateQuestions(folder, options, settings, display).finally(clear)
        : undefined;
      printResult(json, { ...report, passages }, () => [
        ...(report ? describeReport(report) : []),
        ...(report && passages ? [''] : []),
        ...(passages ? describeQuestions(passages) : []),
      ]);
      if (!report || flags.chart === undefined) return;
      const [{ writeFile }, { chartOf }] = await Promise.all([
        import('node:fs/promises'),
        import('../../eval/chart.js'),
      ]);
      await writeFile(flags.chart, chartOf(report.splits));
    },
  });
}

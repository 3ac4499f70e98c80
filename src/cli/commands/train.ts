import { type Command, Option } from 'commander';
import type { Figures } from '../../eval/training/held-out.js';
import type { EnglishReport, TrainOptions } from '../../eval/training/train.js';
import type { QueryModelReport } from '../../eval/training/train-query-models.js';
import { DECODER_SETTINGS, MODEL_FILE_SETTINGS } from '../../infra/settings/model.js';
import type { Settings } from '../../infra/settings/settings.js';
import { addCommand } from '../command.js';
import { printResult } from '../output.js';
import { ProgressDisplay } from '../progress-display.js';
import { positiveInteger } from './eval.js';

type Flags = Omit<TrainOptions, 'folder' | 'collection'>;

const LABELS: Record<keyof Figures, string> = {
  mrr: 'MRR',
  earlyMrr: 'early MRR',
  tes: 'TES',
  unseenMrr: 'MRR, unseen queries',
};

const row = (label: string, ...cells: string[]): string =>
  label.padEnd(20) + cells.map((cell) => cell.padStart(8)).join('');

function describeRanker({ ranker }: EnglishReport, collection: string): string[] {
  if (!ranker) return [];
  const { queries, before, after, isKept } = ranker;
  return [
    '',
    `The phrase ranker learned from ${queries.learned} queries, and was tested on ${queries.test} in other documents.`,
    '',
    row('', 'shipped', 'fitted'),
    ...(['mrr', 'earlyMrr'] as const).map((name) => row(LABELS[name], before[name].toFixed(3), after[name].toFixed(3))),
    '',
    isKept
      ? `Better: it ranks new documents from now on. For the others, run: docqac reindex --collection ${collection}`
      : 'No better: the shipped ranker is used.',
  ];
}

function describeTest({ heldOut, queries, before, after }: EnglishReport | QueryModelReport): string[] {
  const names = (Object.keys(LABELS) as (keyof Figures)[]).filter((name) => before[name] !== undefined);
  return [
    `Tested on ${queries.test} queries (${queries.unseen} unseen), with whole ${heldOut} held out and the logs off.`,
    '',
    row('', 'before', 'after'),
    ...names.map((name) => row(LABELS[name], ...[before, after].map((figures) => figures[name]?.toFixed(3) ?? ''))),
    '',
  ];
}

function describeAdapter(report: EnglishReport, collection: string, settings: Settings, { out }: Flags): string[] {
  const { queries, adapter } = report;
  const isFound = out === undefined && settings.adapter === undefined && settings.redis === undefined;
  const isDefaultModel = settings.model === DECODER_SETTINGS.model.fallback;
  const needed = [isFound ? '' : ` --adapter ${adapter}`, isDefaultModel ? '' : ` --model ${settings.model}`].join('');
  return [
    `Learned from ${queries.adapter} queries and ${queries.borrowed} borrowed ones; fitted the ranking on ${queries.ranking}.`,
    ...describeTest(report),
    adapter
      ? `Better: kept in ${adapter}. A server uses it for the collection "${collection}" once it is started again${needed && ` with${needed}`}.`
      : 'No better: the served model is unchanged.',
    ...describeRanker(report, collection),
  ];
}

function describeQueryModel(report: QueryModelReport): string[] {
  const { language, queries, isKept } = report;
  return [
    `A query model for the language "${language}" learned from ${queries.learned} queries and their documents' phrases; fitted the ranking on ${queries.ranking}.`,
    ...describeTest(report),
    isKept
      ? 'Better: it is stored in the collection, and serves guided requests from now on.'
      : 'Not clearly better: documents in this language get instant suggestions.',
  ];
}

export function addTrainCommands(program: Command): void {
  addCommand<Flags>(program, {
    usage: 'train [dir]',
    summary:
      "Fit the model to a collection's logged queries, or to an eval folder, and keep the result if it is better",
    examples: [
      'docqac train',
      'docqac train --collection manuals --out manuals.safetensors',
      'docqac train my-benchmark',
    ],
    settings: [MODEL_FILE_SETTINGS, DECODER_SETTINGS],
    flags: [
      new Option('--out <file>', 'where to write the adapter (default: in the data folder, from where it is served)'),
      new Option('--python <program>', 'a Python with PyTorch and Transformers (default: found, or set up)'),
      new Option('--queries <n>', 'learn from at most this many, the commonest first')
        .argParser(positiveInteger)
        .default(10_000),
      new Option('--sample <n>', 'type at most this many held-out queries').argParser(positiveInteger).default(300),
      new Option('--seed <n>', 'fixes what is held out').argParser(positiveInteger).default(1),
    ],
    async run({ settings, collection, json, flags, args: [folder] }) {
      const { train } = await import('../../eval/training/train.js');
      const display = new ProgressDisplay();
      const report = await train({ ...flags, folder, collection }, settings, display).finally(() => display.clear());
      printResult(json, report, () => {
        const english = report.heldOut ? [describeAdapter(report, collection, settings, flags)] : [];
        return [...english, ...report.queryModels.map(describeQueryModel)].flatMap((lines) => ['', ...lines]).slice(1);
      });
    },
  });
}

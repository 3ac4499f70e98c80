import type { Command } from 'commander';
import { DECODER_SETTINGS, MODEL_FILE_SETTINGS, RERANKER_SETTINGS } from '../../infra/settings/model.js';
import { addCommand } from '../command.js';
import { printResult } from '../output.js';
import { ProgressDisplay } from '../progress-display.js';

export function addModelCommands(program: Command): void {
  addCommand(program.command('models').description('manage the models'), {
    usage: 'pull',
    summary: 'download and verify the models, so that docqac needs no network',
    examples: ['docqac models pull', 'docqac models pull --models ./models   # copy it, then pass the same flag there'],
    settings: [
      MODEL_FILE_SETTINGS,
      RERANKER_SETTINGS,
      { model: DECODER_SETTINGS.model, adapter: DECODER_SETTINGS.adapter },
    ],
    async run({ settings, json }) {
      const { pullModels } = await import('../../search/inference/pull.js');
      const display = new ProgressDisplay();
      const models = await pullModels(settings, display).finally(() => display.clear());
      printResult(json, { models }, () => models.map(({ name, folder }) => `${name} is ready in ${folder}`));
    },
  });
}

import type { Command } from 'commander';
import { ACCESS_SETTINGS } from '../../infra/settings/access.js';
import { ELASTICSEARCH_SETTINGS } from '../../infra/settings/elasticsearch.js';
import { DECODER_SETTINGS, MODEL_FILE_SETTINGS, RERANKER_SETTINGS } from '../../infra/settings/model.js';
import { LISTENER_SETTINGS, SERVER_SETTINGS, SUGGEST_SETTINGS } from '../../infra/settings/service.js';
import { WORKER_SETTINGS } from '../../infra/settings/storage.js';
import { addCommand } from '../command.js';

export function addServeCommands(program: Command): void {
  addCommand(program, {
    usage: 'serve [path...]',
    summary: 'Run the HTTP service and the reading page, after ingesting any files and folders given',
    examples: ['docqac serve contract.pdf', 'docqac serve --redis redis://localhost:6379 --port 7700'],
    settings: [
      LISTENER_SETTINGS,
      SERVER_SETTINGS,
      SUGGEST_SETTINGS,
      ACCESS_SETTINGS,
      ELASTICSEARCH_SETTINGS,
      WORKER_SETTINGS,
      MODEL_FILE_SETTINGS,
      DECODER_SETTINGS,
      RERANKER_SETTINGS,
    ],
    run: async (invocation) => (await import('../run-server.js')).runServer(invocation),
  });
}

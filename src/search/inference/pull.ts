import type { Reporter } from '../../core/progress.js';
import type { Settings } from '../../infra/settings/settings.js';
import { CrossEncoder } from '../../model/cross-encoder.js';
import { CHECKPOINT_FILES, EMBEDDER_FILES, fetchModel } from '../../model/files.js';
import { GuidedSuggester, prepareDecoder } from './guided-suggester.js';

/** Downloads what is missing, replaces what is damaged, and runs the models once to show that they work. */
export async function pullModels(settings: Settings, reporter: Reporter): Promise<{ name: string; folder: string }[]> {
  const pulled = [];
  for (const [name, files] of [
    [settings.embedder, EMBEDDER_FILES],
    [settings.model, CHECKPOINT_FILES],
    [settings.reranker, CHECKPOINT_FILES],
  ] as const) {
    pulled.push({ name, folder: await fetchModel(name, files, settings, reporter, { recheck: true }) });
  }
  const prepared = await prepareDecoder(settings, reporter, { rebuild: true });
  await (await GuidedSuggester.load(settings, reporter, prepared)).warmUp();
  await CrossEncoder.load(settings, reporter, { rebuild: true });
  return pulled;
}

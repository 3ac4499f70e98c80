"""Times CTranslate2 on one keystroke as DocQAC decodes it, and prints JSON. guided.ts runs it.

    python ctranslate2_peer.py MODEL_FOLDER SCRATCH_FOLDER < texts.json

It needs ctranslate2, transformers and torch. Each text gives one prompt, so no request repeats.
"""

import json
import statistics
import sys
import time

import ctranslate2
from tokenizers import Tokenizer

THREADS, PROMPT_TOKENS, BEAMS, NEW_TOKENS, BATCH = 2, 416, 10, 6, 16


def seconds_for(translator: ctranslate2.Translator, prompts: list[list[str]]) -> float:
    start = time.perf_counter()
    translator.translate_batch(
        prompts, beam_size=BEAMS, num_hypotheses=BEAMS, min_decoding_length=NEW_TOKENS, max_decoding_length=NEW_TOKENS
    )
    return time.perf_counter() - start


def main(model: str, scratch: str) -> None:
    ctranslate2.converters.TransformersConverter(model).convert(scratch, quantization="int8", force=True)
    translator = ctranslate2.Translator(scratch, compute_type="int8", intra_threads=THREADS)
    tokenizer = Tokenizer.from_file(f"{model}/tokenizer.json")
    prompts = [[*tokenizer.encode(text).tokens[: PROMPT_TOKENS - 1], "</s>"] for text in json.load(sys.stdin)]
    prompts = [prompt for prompt in prompts if len(prompt) == PROMPT_TOKENS]
    seconds_for(translator, prompts[:1])
    alone = [seconds_for(translator, [prompt]) for prompt in prompts]
    batches = [prompts[start : start + BATCH] for start in range(0, len(prompts), BATCH)]
    batched = sum(seconds_for(translator, batch) for batch in batches)
    print(json.dumps({"medianMs": 1000 * statistics.median(alone), "batchedPerSecond": len(prompts) / batched}))


if __name__ == "__main__":
    main(*sys.argv[1:])

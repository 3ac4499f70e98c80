"""Times the embedder and the cross-encoder in PyTorch on given candidates, and prints JSON. reranking.ts runs it.

    python pytorch_peer.py RERANKER_FOLDER THREADS < questions.json

It needs transformers and torch. A question's passages go as one padded batch, as sentence-transformers sends them.
"""

import json
import statistics
import sys
import time

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


def main(reranker_folder: str, threads: str) -> None:
    torch.set_num_threads(int(threads))
    # The two models have the same vocabulary.
    tokenizer = AutoTokenizer.from_pretrained(EMBEDDER)
    embedder = AutoModel.from_pretrained(EMBEDDER).eval()
    reranker = AutoModelForSequenceClassification.from_pretrained(reranker_folder).eval()

    @torch.inference_mode()
    def answer(query: str, passages: list[str]) -> tuple[float, list[float]]:
        start = time.perf_counter()
        embedder(**tokenizer(query, return_tensors="pt")).last_hidden_state.mean(1)
        pairs = tokenizer([query] * len(passages), passages, padding=True, truncation=True, return_tensors="pt")
        logits = reranker(**pairs).logits[:, 0].tolist()
        return 1000 * (time.perf_counter() - start), logits

    questions = json.load(sys.stdin)
    answer(questions[0]["query"], questions[0]["passages"])
    times, logits = zip(*(answer(each["query"], each["passages"]) for each in questions), strict=True)
    print(json.dumps({"medianMs": statistics.median(times), "logits": logits}))


if __name__ == "__main__":
    main(*sys.argv[1:])

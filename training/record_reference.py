"""Records log-probabilities from Hugging Face transformers, against which the tests check docqac's own graphs.

    python training/record_reference.py google-t5/t5-small google/flan-t5-small facebook/bart-base \\
        > test/model/fixtures/reference.json

A model's files are taken from docqac's cache, where `docqac models pull --model NAME` puts them.
"""

import json
import os
import re
import sys
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import AutoModelForSeq2SeqLM, PreTrainedModel

CACHE = Path(os.environ.get("DOCQAC_MODELS", Path.home() / ".cache" / "docqac"))
CONTEXT = [
    "Office lease. " + "Rent, security deposit, renewal option, repairs and maintenance, insurance, subletting. " * 7,
    "The tenant shall indemnify the landlord against indirect damages (clause 12.3).",
]
QUERIES = ["rent", "renewal option", "indemnify", "indirect damages", "what is a security deposit", "clause 12.3"]
NEVER_IN_A_KEY = re.compile("[\u00c0-\u024f]")


def tokens_of(tokenizer: Tokenizer, text: str) -> list[int]:
    return [token for word in text.split() for token in tokenizer.encode(f" {word}", add_special_tokens=False).ids]


def key_tokens(tokenizer: Tokenizer, end: int) -> list[int]:
    """The tokens that docqac's softmax runs over."""
    special = tokenizer.get_added_tokens_decoder()
    pieces = {token: tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size()) if token not in special}
    return [end] + [
        token
        for token, piece in pieces.items()
        if not NEVER_IN_A_KEY.search(piece) and not any(letter.isupper() and letter.isalpha() for letter in piece)
    ]


@torch.no_grad()
def record(model: PreTrainedModel, tokenizer: Tokenizer) -> dict[str, object]:
    start, end = model.config.decoder_start_token_id, model.config.eos_token_id
    opening = [model.config.bos_token_id] if model.config.model_type == "bart" else []
    segments = [[*opening, *tokens_of(tokenizer, text), end] for text in CONTEXT]
    states = torch.cat([model.get_encoder()(torch.tensor([tokens]))[0] for tokens in segments], dim=1)
    predicted = key_tokens(tokenizer, end)
    queries = []
    for key in QUERIES:
        tokens = tokens_of(tokenizer, key)
        logits = model(encoder_outputs=(states,), decoder_input_ids=torch.tensor([[start, *tokens]])).logits[0]
        scores = logits[range(len(logits)), [*tokens, end]] - logits[:, predicted].logsumexp(-1)
        queries.append({"key": key, "tokens": tokens, "logProbabilities": [round(s, 4) for s in scores.tolist()]})
    return {"context": [{"text": t, "tokens": s} for t, s in zip(CONTEXT, segments, strict=True)], "queries": queries}


def main(names: list[str]) -> None:
    records = {}
    for name in names:
        (folder,) = (CACHE / name).iterdir()
        model = AutoModelForSeq2SeqLM.from_pretrained(folder).eval()
        records[name] = record(model, Tokenizer.from_file(str(folder / "tokenizer.json")))
    print(json.dumps(records))


if __name__ == "__main__":
    main(sys.argv[1:])

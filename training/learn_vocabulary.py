"""Learns a query model's vocabulary from a file of normalised texts, one on each line, and writes a tokenizer.json."""

import argparse
from pathlib import Path

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

UNKNOWN = "<unk>"
SPECIAL = ["<pad>", "</s>", UNKNOWN]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path, required=True)
    parser.add_argument("--kind", choices=["character", "bpe", "unigram"], required=True)
    parser.add_argument("--size", type=int, required=True, help="how many subwords; characters ignore it")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    common = {"special_tokens": SPECIAL, "show_progress": False}
    if args.kind == "unigram":
        tokeniser = Tokenizer(models.Unigram())
        trainer = trainers.UnigramTrainer(vocab_size=args.size, unk_token=UNKNOWN, **common)
    else:
        # Byte-pair encoding that has no room for a merge keeps just the characters.
        tokeniser = Tokenizer(models.BPE(unk_token=UNKNOWN))
        trainer = trainers.BpeTrainer(vocab_size=args.size if args.kind == "bpe" else 0, **common)
    tokeniser.pre_tokenizer = pre_tokenizers.Metaspace()
    tokeniser.train_from_iterator(args.texts.read_text(encoding="utf-8").split("\n"), trainer)
    tokeniser.save(str(args.out))


if __name__ == "__main__":
    main()

"""The gradient steps of a small LSTM query model. Everything else is done in TypeScript.

Each line of the steps file is one optimiser step: a list of queries, each as [start, token, ..., end]. The number of
each finished step is printed on standard output.
"""

import argparse
import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

EMBEDDING_SIZE = 100
PEAK_RATE = 8e-3
WEIGHT_DECAY = 0.1
WARM_UP_SHARE = 0.05
PADDING = -1


class QueryModel(nn.Module):
    """One layer, projected back to the embeddings' width, so that they also serve as the output layer."""

    def __init__(self, tokens: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(tokens, EMBEDDING_SIZE) * 0.2)
        self.lstm = nn.LSTM(EMBEDDING_SIZE, hidden, batch_first=True)
        self.projection = nn.Linear(hidden, EMBEDDING_SIZE, bias=False)
        self.bias = nn.Parameter(torch.zeros(tokens))
        self.dropout = nn.Dropout(dropout)

    def forward(self, ids: Tensor) -> Tensor:
        states, _ = self.lstm(self.dropout(nn.functional.embedding(ids, self.embeddings)))
        return nn.functional.linear(self.dropout(self.projection(states)), self.embeddings, self.bias)


def train(model: QueryModel, steps: list[str]) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), PEAK_RATE, (0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    warm_up = max(1, WARM_UP_SHARE * len(steps))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / warm_up, 1 - n / len(steps)))
    has_bf16 = torch.cpu._is_avx512_bf16_supported()
    for done, line in enumerate(steps, 1):
        queries = json.loads(line)
        longest = max(map(len, queries))
        ids = torch.tensor([query + [PADDING] * (longest - len(query)) for query in queries])
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bf16):
            logits = model(ids[:, :-1].clamp(min=0))
        loss = nn.functional.cross_entropy(logits.float().flatten(0, 1), ids[:, 1:].flatten(), ignore_index=PADDING)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, error_if_nonfinite=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        print(done, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains an LSTM query model on exported steps.")
    parser.add_argument("--steps", type=Path, required=True)
    parser.add_argument("--tokens", type=int, required=True, help="the vocabulary's size")
    parser.add_argument("--hidden", type=int, required=True)
    parser.add_argument("--dropout", type=float, required=True)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    torch.manual_seed(0)
    # The products are too small to share between threads.
    torch.set_num_threads(1)
    model = QueryModel(args.tokens, args.hidden, args.dropout)
    train(model, args.steps.read_text().splitlines())
    save_file(model.state_dict(), args.out)


if __name__ == "__main__":
    main()

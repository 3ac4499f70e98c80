"""The gradient steps of a LoRA adapter for T5, flan-T5 or BART. Everything else is done in TypeScript.

The first line of the steps file lists the ids that a query can hold; the softmax runs over them alone, as it does
when serving. Each further line is one optimiser step, in token ids:

    {"segments": [[id, ...], ...],
     "queries": [{"ids": [start, ..., end], "given": n, "sees": [segment, ...], "weight": w}, ...]}

A segment is encoded alone. A query attends to itself and to the segments that it sees, and its ids after the first
`given` are predicted. The number of each finished step is printed on standard output.
"""

import argparse
import json
import math
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, PreTrainedModel
from transformers.utils import logging

RANK = 12
WARM_UP_SHARE = 0.05
SEGMENT_BUCKET = 24  # segments whose lengths round to the same multiple share a padded batch


class Lora(nn.Module):
    """Adds B·A to a frozen matrix. The factors stay in fp32, whatever the matrix's type."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        bound = 1 / math.sqrt(linear.in_features)
        self.lora_A = nn.Parameter(torch.empty(RANK, linear.in_features).uniform_(-bound, bound))
        self.lora_B = nn.Parameter(torch.zeros(linear.out_features, RANK))
        linear.register_forward_hook(self.adapt)

    def adapt(self, _linear: nn.Linear, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return output + inputs[0] @ self.lora_A.to(output.dtype).T @ self.lora_B.to(output.dtype).T


class Head:
    """The output layer, cut down to the ids that a query can hold."""

    def __init__(self, model: PreTrainedModel, vocabulary: list[int]) -> None:
        ids = torch.tensor(vocabulary, device=model.device)
        scale = model.config.d_model**-0.5 if getattr(model.config, "scale_decoder_outputs", False) else 1
        self.weight = model.lm_head.weight[ids] * scale
        self.bias = model.final_logits_bias[0, ids].to(model.dtype) if hasattr(model, "final_logits_bias") else None
        self.column = torch.zeros(model.config.vocab_size, dtype=torch.long, device=model.device)
        self.column[ids] = torch.arange(len(ids), device=model.device)

    def losses(self, hidden: Tensor, targets: Tensor) -> Tensor:
        logits = nn.functional.linear(hidden, self.weight, self.bias).float()
        return nn.functional.cross_entropy(logits, self.column[targets], reduction="none")


@torch.no_grad()
def encode(model: PreTrainedModel, segments: list[list[int]]) -> Tensor:
    """The states of all segments, end to end: [tokens, width]."""
    states: dict[int, Tensor] = {}
    by_length = sorted(range(len(segments)), key=lambda n: len(segments[n]))
    for _, bucket in groupby(by_length, key=lambda n: len(segments[n]) // SEGMENT_BUCKET):
        members = list(bucket)
        ids = nn.utils.rnn.pad_sequence([torch.tensor(segments[n]) for n in members], True, -1).to(model.device)
        rows = model.get_encoder()(input_ids=ids.clamp(min=0), attention_mask=ids >= 0).last_hidden_state
        states.update({n: row[: len(segments[n])] for n, row in zip(members, rows, strict=True)})
    return torch.cat([states[n] for n in range(len(segments))])


class Cells:
    """A step's queries packed end to end, with one entry in each tensor for every token that the model is given."""

    def __init__(self, queries: list[dict], device: torch.device) -> None:
        cells = [
            (n, place, token, query["ids"][place + 1], place + 1 >= query["given"])
            for n, query in enumerate(queries)
            for place, token in enumerate(query["ids"][:-1])
        ]
        self.queries = len(queries)
        self.owner, self.place, self.inputs, self.targets, self.predicted = torch.tensor(cells, device=device).T

    def losses(self, hidden: Tensor, head: Head) -> Tensor:
        """Each query's negative log-probability, from the model's last states."""
        rows = self.predicted.bool()
        by_token = head.losses(hidden[rows], self.targets[rows])
        return torch.zeros(self.queries, device=hidden.device).index_add(0, self.owner[rows], by_token)


def losses(model: PreTrainedModel, head: Head, step: dict) -> Tensor:
    """Each query's negative log-probability, from one pass over all of them, packed end to end."""
    segments, queries = step["segments"], step["queries"]
    cells = Cells(queries, model.device)
    owner, place = cells.owner, cells.place
    segment_of = [n for n, segment in enumerate(segments) for _ in segment]
    sees = torch.tensor([[n in query["sees"] for n in range(len(segments))] for query in queries], device=model.device)

    def mask(allowed: Tensor) -> Tensor:
        return torch.where(allowed, 0, torch.finfo(model.dtype).min).to(model.dtype)[None, None]

    decoder = model.get_decoder()
    # T5's positions are relative, and so right as packed. BART's are absolute, and must restart with each query.
    if hasattr(decoder, "embed_positions"):
        table = decoder.embed_positions
        table.forward = lambda *_, **__: table.weight[place + table.offset]
    hidden = decoder(
        input_ids=cells.inputs[None],
        attention_mask=mask((owner[:, None] == owner) & (place[:, None] >= place)),
        encoder_hidden_states=encode(model, segments)[None],
        encoder_attention_mask=mask(sees[:, segment_of][owner]),
        use_cache=False,
    ).last_hidden_state[0]
    return cells.losses(hidden, head)


class Architecture(NamedTuple):
    """What differs between kinds of model."""

    loader: type
    adapted: str  # the linear modules that have this in their names get factors
    lora: type[Lora]
    losses: Callable[[PreTrainedModel, Head, dict], Tensor]


# The decoder alone is adapted: the encoder then needs no backward pass, which is most of a step's cost.
ENCODER_DECODER = Architecture(AutoModelForSeq2SeqLM, "decoder.", Lora, losses)


def add_adapter(model: PreTrainedModel, architecture: Architecture) -> dict[str, nn.Parameter]:
    model.requires_grad_(False)
    return {
        f"{name.removeprefix('model.')}.{part}": factor
        for name, module in model.named_modules()
        if isinstance(module, nn.Linear) and architecture.adapted in name
        for part, factor in architecture.lora(module).to(model.device).named_parameters()
    }


def load_model(folder: Path, architecture: Architecture) -> PreTrainedModel:
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    on_gpu = torch.cuda.is_available()
    has_bf16 = torch.cuda.is_bf16_supported() if on_gpu else torch.cpu._is_avx512_bf16_supported()
    model = architecture.loader.from_pretrained(folder, dtype=torch.bfloat16 if has_bf16 else torch.float32)
    return model.to("cuda" if on_gpu else "cpu").eval()


def train(losses_of: Callable[[dict], Tensor], factors: list[nn.Parameter], steps: list[str], rate: float) -> None:
    optimiser = torch.optim.AdamW(factors, lr=rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    warm_up = max(1, WARM_UP_SHARE * len(steps))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / warm_up, 1 - n / len(steps)))
    for done, line in enumerate(steps, 1):
        step = json.loads(line)
        by_query = losses_of(step)
        (by_query * by_query.new_tensor([query["weight"] for query in step["queries"]])).sum().backward()
        nn.utils.clip_grad_norm_(factors, 1.0, error_if_nonfinite=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        print(done, flush=True)


def main(architecture: Architecture) -> None:
    parser = argparse.ArgumentParser(description="Trains a LoRA adapter on exported steps.")
    parser.add_argument("--check", action="version", version="ready", help="exit at once if the imports work")
    parser.add_argument("--model", type=Path, required=True, help="the base model's folder")
    parser.add_argument("--steps", type=Path, required=True)
    parser.add_argument("--rate", type=float, required=True, help="the peak learning rate")
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    parser.add_argument("--metadata", type=json.loads, required=True, help="JSON for the adapter's header")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    torch.manual_seed(0)
    model = load_model(args.model, architecture)
    factors = add_adapter(model, architecture)
    for name, tensor in (load_file(args.start) if args.start else {}).items():
        factors[name].data = tensor.to(model.device, torch.float32)
    vocabulary, *steps = args.steps.read_text().splitlines()
    head = Head(model, json.loads(vocabulary))
    train(lambda step: architecture.losses(model, head, step), list(factors.values()), steps, args.rate)
    save_file({name: factor.detach().half().cpu() for name, factor in factors.items()}, args.out, args.metadata)


if __name__ == "__main__":
    main(ENCODER_DECODER)

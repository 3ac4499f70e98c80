"""The gradient steps of a LoRA adapter for a Llama model, with the flags and the steps file of train_adapter.py.

    PYTHONPATH=training python bench/llama/train_llama.py --model FOLDER --steps steps.jsonl ...

A query's prompt is the segments that it sees, in order. The base model reads it, and the adapter acts on the query's
tokens alone, so five tokens in six need no backward pass.
"""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from train_adapter import Architecture, Cells, Head, Lora, main
from transformers import AttentionInterface, AutoModelForCausalLM, PreTrainedModel

BLOCK = 96  # tokens that attend together: neighbours see nearly the same keys, which are few of a step's


class QueryLora(Lora):
    """Leaves the prompt's pass, which takes no gradient, as it is."""

    def adapt(self, linear: nn.Linear, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return super().adapt(linear, inputs, output) if torch.is_grad_enabled() else output


@dataclass
class Pack:
    """Runs of tokens laid end to end. Each goes on from an earlier one, so prompts share their common start."""

    tokens: list[int] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)  # for each token, the places of those that it sees
    states: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)  # the prompts' keys and values, by layer

    def add(self, tokens: list[int], path: list[int]) -> list[int]:
        for token in tokens:
            path = [*path, len(self.tokens)]
            self.tokens.append(token)
            self.paths.append(path)
        return path

    def run(self, model: PreTrainedModel, first: int) -> Tensor:
        """The last states of the tokens from `first` on. The earlier ones must have been run."""
        paths = self.paths[first:]
        blocks = [block_of(paths[n : n + BLOCK], model.device) for n in range(0, len(paths), BLOCK)]
        return model.model(
            input_ids=torch.tensor([self.tokens[first:]], device=model.device),
            position_ids=torch.tensor([[len(path) - 1 for path in paths]], device=model.device),
            use_cache=False,
            states=self.states,
            blocks=blocks,
        ).last_hidden_state[0]


def block_of(paths: list[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """The places that any of these tokens sees, and a mask of which sees which."""
    seen = torch.zeros(len(paths), max(path[-1] for path in paths) + 1, dtype=torch.bool)
    for row, path in enumerate(paths):
        seen[row, path] = True
    places = seen.any(0).nonzero()[:, 0]
    return places.to(device), seen[:, places].to(device)


def attend(
    module: nn.Module,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    *_: object,
    states: dict,
    blocks: list,
    **__: object,
) -> tuple[Tensor, None]:
    if module.layer_idx in states:
        keys, values = (torch.cat(pair, 2) for pair in zip(states[module.layer_idx], (keys, values), strict=True))
    states[module.layer_idx] = keys, values
    mixed = [
        nn.functional.scaled_dot_product_attention(
            rows, keys[:, :, places], values[:, :, places], mask, enable_gqa=True
        )
        for rows, (places, mask) in zip(queries.split(BLOCK, 2), blocks, strict=True)
    ]
    return torch.cat(mixed, 2).transpose(1, 2), None


def losses(model: PreTrainedModel, head: Head, step: dict) -> Tensor:
    """Each query's negative log-probability, from one pass over the prompts and one over the queries."""
    AttentionInterface.register("packed", attend)
    model.set_attn_implementation("packed")
    pack, prompts = Pack(), {(): []}
    for query in step["queries"]:
        for count, segment in enumerate(query["sees"]):
            before = tuple(query["sees"][:count])
            if (*before, segment) not in prompts:
                prompts[(*before, segment)] = pack.add(step["segments"][segment], prompts[before])
    with torch.no_grad():
        pack.run(model, 0)
    first = len(pack.tokens)
    for query in step["queries"]:
        pack.add(query["ids"][:-1], prompts[tuple(query["sees"])])
    return Cells(step["queries"], model.device).losses(pack.run(model, first), head)


LLAMA = Architecture(AutoModelForCausalLM, "layers.", QueryLora, losses)

if __name__ == "__main__":
    main(LLAMA)

"""Writes a small random Llama and an adapter into a folder, and prints what PyTorch makes of some queries.

    tiny_llama.py FOLDER < [config, vocabulary, step]

`transformers` has each query's log-probabilities from the library's own attention, and `training` has each
query's loss from bench/llama/train_llama.py.
"""

import json
import sys
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from train_adapter import Head, add_adapter
from train_llama import LLAMA
from transformers import LlamaConfig, LlamaForCausalLM

folder = Path(sys.argv[1])
config, vocabulary, step = json.load(sys.stdin)
torch.manual_seed(0)
model = LlamaForCausalLM(LlamaConfig(**config, initializer_range=0.2)).eval()
for name, weight in model.named_parameters():
    if "norm" in name:
        weight.data.uniform_(0.5, 1.5)
model.save_pretrained(folder)
factors = add_adapter(model, LLAMA)
for factor in factors.values():
    factor.data.normal_(std=0.15)
metadata = {"format": "1", "base": folder.name}
save_file({name: factor.data for name, factor in factors.items()}, folder / "adapter.safetensors", metadata)


@torch.no_grad()
def log_probabilities(query: dict) -> list[list[float]]:
    """From one plain causal pass, in which the adapter's change is added for the query's tokens."""
    prompt = [token for n in query["sees"] for token in step["segments"][n]]

    def adapt(name: str, _linear: torch.nn.Module, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        output[0, len(prompt) :] += (
            inputs[0][0, len(prompt) :] @ (factors[f"{name}.lora_B"] @ factors[f"{name}.lora_A"]).T
        )

    names = {name.rpartition(".")[0] for name in factors}
    hooks = [model.model.get_submodule(name).register_forward_hook(partial(adapt, name)) for name in names]
    logits = model(torch.tensor([prompt + query["ids"][:-1]]), use_cache=False).logits[0, len(prompt) :]
    for hook in hooks:
        hook.remove()
    return logits[:, vocabulary].log_softmax(-1).tolist()


expected = [log_probabilities(query) for query in step["queries"]]
print(json.dumps({"transformers": expected, "training": LLAMA.losses(model, Head(model, vocabulary), step).tolist()}))

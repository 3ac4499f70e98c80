"""Fits the two linear maps of the mention codes to what training/ranker/train-mention-codes.ts exports.

Each matrix in FOLDER is a file of 32-bit floats, named NAME.WIDTH.

Usage: fit_mention_codes.py FOLDER WEIGHTS
"""

import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

# The first code's deviation, in steps. The others share its step, so the lesser ones compress well.
CODE_STEPS = 20


def module(name: str, weight: np.ndarray, bias: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{name}.weight": np.ascontiguousarray(weight, np.float16), f"{name}.bias": bias.astype(np.float32)}


def fit_mention_codes(matrices: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The network first describes a mention by a linear map. The codes are the principal components of that."""
    states, token, mention = matrices["states"], matrices["token"], matrices["mention"]
    token_width = mention.shape[1] * token.shape[1] // states.shape[1]
    members = len(token) // token_width
    describe = np.concatenate(
        [
            (outer.reshape(len(outer), -1, token_width) @ inner).reshape(len(outer), -1)
            for inner, outer in zip(np.split(token, members), np.split(mention, members), strict=True)
        ]
    )
    centred = states - states.mean(0)
    described = centred @ describe.T
    variances, directions = np.linalg.eigh(described.T @ described / len(described))
    size = int(matrices["size"][0, 0])
    print(f"The codes keep {variances[-size:].sum() / variances.sum():.1%} of the variance", file=sys.stderr)
    encode = directions[:, : -size - 1 : -1].T @ describe * (CODE_STEPS / np.sqrt(variances[-1]))
    codes = (centred @ encode.T).round()
    decode = np.linalg.solve(codes.T @ codes, codes.T @ centred).T
    return {**module("encode", encode, -encode @ states.mean(0)), **module("decode", decode, states.mean(0))}


def main(folder: str, weights_path: str) -> None:
    matrices = {
        path.stem: np.fromfile(path, "<f4").reshape(-1, int(path.suffix[1:])) for path in Path(folder).iterdir()
    }
    save_file(fit_mention_codes(matrices), weights_path)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Fits the phrase ranker's trees to the rows that src/eval/ranker/train.ts exports.

Usage: fit_ranker.py ROWS DESCRIPTION TREES
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np

DEPTH = 6
ROUNDS = {"english": 300, "neutral": 80}
LEARNING_RATES = {"english": 0.07, "neutral": 0.12}
PARAMETERS = {
    "max_depth": DEPTH,
    "num_leaves": 48,
    "min_data_in_leaf": 40,
    "min_sum_hessian_in_leaf": 5,
    "lambda_l2": 50,
    "max_delta_step": 2,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "force_row_wise": True,
    "seed": 1,
    "verbosity": -1,
}
# A book with fewer queries than this counts for less than the others.
FULL_BOOK_QUERIES = 600

Objective = Callable[[np.ndarray, lightgbm.Dataset], tuple[np.ndarray, np.ndarray]]


def book_weights(book: np.ndarray, is_query: np.ndarray) -> np.ndarray:
    """By row, so that books count about equally and the mean query weighs 1."""
    queries = np.maximum(np.bincount(book, is_query), 1)
    weights = (np.sqrt(np.minimum(1, queries / FULL_BOOK_QUERIES)) / queries)[book]
    return weights / weights[is_query > 0].mean()


def listwise(document: np.ndarray, is_query: np.ndarray, stands: np.ndarray, weights: np.ndarray) -> Objective:
    """Cross-entropy of a softmax over each document's candidates, which makes the scores log-probabilities."""
    queries = np.bincount(document, is_query)

    def objective(scores: np.ndarray, _: lightgbm.Dataset) -> tuple[np.ndarray, np.ndarray]:
        odds = stands * np.exp(scores)
        expected = odds * (queries / np.maximum(np.bincount(document, odds), 1e-30))[document]
        return weights * (expected - is_query), weights * expected + 1e-9

    return objective


def lay_out(node: dict[str, Any], place: int, tree: dict[str, list[float]]) -> None:
    """Fills a complete tree. A leaf above the last level is repeated in all the places below it."""
    inner_nodes = 2**DEPTH - 1
    if place >= inner_nodes:
        tree["leaves"][place - inner_nodes] = round(node["leaf_value"], 4)
        return
    if "split_feature" in node:
        tree["splits"][place] = node["split_feature"]
        tree["thresholds"][place] = float(f"{node['threshold']:.5g}") if abs(node["threshold"]) > 1e-20 else 0
    lay_out(node.get("left_child", node), 2 * place + 1, tree)
    lay_out(node.get("right_child", node), 2 * place + 2, tree)


def forest_of(booster: lightgbm.Booster, features: list[str]) -> dict[str, Any]:
    forest: dict[str, Any] = {"features": features, "depth": DEPTH, "splits": [], "thresholds": [], "leaves": []}
    for dumped in booster.dump_model()["tree_info"]:
        tree = {"splits": [0] * (2**DEPTH - 1), "thresholds": [0] * (2**DEPTH - 1), "leaves": [0] * 2**DEPTH}
        lay_out(dumped["tree_structure"], 0, tree)
        for name, values in tree.items():
            forest[name] += values
    return forest


def main(rows_path: str, description_path: str, trees_path: str) -> None:
    description = json.loads(Path(description_path).read_text())
    columns = description["columns"]
    rows = np.fromfile(rows_path, dtype="<f4").reshape(-1, len(columns))
    is_query, stands, document, book = (
        rows[:, columns.index(name)].astype(np.float64) for name in ("isQuery", "stands", "document", "book")
    )
    objective = listwise(document.astype(int), is_query, stands, book_weights(book.astype(int), is_query))
    forests = {}
    for name, features in description["forests"].items():
        print(f"Fitting the {name} trees to {len(rows)} rows", file=sys.stderr)
        parameters = {**PARAMETERS, "objective": objective, "learning_rate": LEARNING_RATES[name]}
        data = lightgbm.Dataset(rows[:, [columns.index(feature) for feature in features]])
        forests[name] = forest_of(lightgbm.train(parameters, data, ROUNDS[name]), features)
    Path(trees_path).write_text(json.dumps(forests, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Fits the phrase ranker's trees to the rows that training/ranker/train.ts exports.

Usage: fit_ranker.py ROWS DESCRIPTION TREES
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np

DEPTH = 7
ROUNDS = {"english": 400, "neutral": 60}
LEARNING_RATES = {"english": 0.08, "neutral": 0.15}
PARAMETERS = {
    "max_depth": DEPTH,
    "num_leaves": 96,
    "min_data_in_leaf": 20,
    "min_sum_hessian_in_leaf": 2,
    "lambda_l2": 20,
    "max_delta_step": 2,
    "feature_fraction": 0.25,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "force_row_wise": True,
    "seed": 1,
    "verbosity": -1,
}
# After this many trees, the rows that score under this share of the queries are scored no further.
# Like ROUNDS, they are multiples of four: trees are walked four at a time.
EXITS = {"english": [(16, 0.03), (40, 0.1)], "neutral": []}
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
    inner_nodes = len(tree["splits"])
    if place >= inner_nodes:
        tree["leaves"][place - inner_nodes] = round(node["leaf_value"], 3)
        return
    if "split_feature" in node:
        tree["splits"][place] = node["split_feature"]
        tree["thresholds"][place] = float(f"{node['threshold']:.4g}") if abs(node["threshold"]) > 1e-20 else 0
    lay_out(node.get("left_child", node), 2 * place + 1, tree)
    lay_out(node.get("right_child", node), 2 * place + 2, tree)


def forest_of(booster: lightgbm.Booster, features: list[str], depth: int = DEPTH) -> dict[str, Any]:
    forest: dict[str, Any] = {"features": features, "depth": depth, "splits": [], "thresholds": [], "leaves": []}
    for dumped in booster.dump_model()["tree_info"]:
        tree = {"splits": [0] * (2**depth - 1), "thresholds": [0] * (2**depth - 1), "leaves": [0] * 2**depth}
        lay_out(dumped["tree_structure"], 0, tree)
        for name, values in tree.items():
            forest[name] += values
    return forest


def exits_of(booster: lightgbm.Booster, rows: np.ndarray, is_query: np.ndarray, name: str) -> list[dict[str, float]]:
    final = booster.predict(rows, raw_score=True)
    remaining = np.ones(len(rows), dtype=bool)
    exits = []
    for trees, share_of_queries in EXITS[name]:
        partial = booster.predict(rows, num_iteration=trees, raw_score=True)
        floor = np.quantile(partial[is_query > 0], share_of_queries)
        leaving = remaining & (partial < floor)
        remaining &= ~leaving
        rest = (final - partial)[leaving].mean()
        exits.append({"trees": trees, "floor": round(float(floor), 4), "rest": round(float(rest), 4)})
    return exits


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
        inputs = rows[:, [columns.index(feature) for feature in features]]
        booster = lightgbm.train(parameters, lightgbm.Dataset(inputs), ROUNDS[name])
        forests[name] = {**forest_of(booster, features), "exits": exits_of(booster, inputs, is_query, name)}
    Path(trees_path).write_text(json.dumps(forests, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Fits the topic trees to the rows that training/ranker/train-topics.ts exports.

Usage: fit_topics.py ROWS DESCRIPTION TREES
"""

import json
import sys
from pathlib import Path

import lightgbm
import numpy as np
from fit_ranker import PARAMETERS, Objective, forest_of

DEPTH = 5
ROUNDS = 120
TOPIC_PARAMETERS = {
    **PARAMETERS,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.12,
    "lambda_l2": 10,
    "feature_fraction": 0.4,
}


def mixture(document: np.ndarray, prior: np.ndarray, wanted: np.ndarray, reachable: np.ndarray) -> Objective:
    """The likelihood of P(query) = (prior + odds) / (1 + the document's odds), which fits the topics' share too."""
    candidates = np.bincount(document)[document]

    def objective(scores: np.ndarray, _: lightgbm.Dataset) -> tuple[np.ndarray, np.ndarray]:
        odds = np.exp(scores) / candidates
        expected = reachable * odds / (1 + np.bincount(document, odds))[document]
        return expected - wanted * odds / (prior + odds), expected + 1e-9

    return objective


def main(rows_path: str, description_path: str, trees_path: str) -> None:
    description = json.loads(Path(description_path).read_text())
    features = description["features"]
    rows = np.fromfile(rows_path, dtype="<f4").reshape(-1, len(features) + 4)
    document, prior, wanted, reachable = rows[:, len(features) :].astype(np.float64).T
    print(f"Fitting the topic trees to {len(rows)} rows", file=sys.stderr)
    parameters = {**TOPIC_PARAMETERS, "objective": mixture(document.astype(int), prior, wanted, reachable)}
    booster = lightgbm.train(parameters, lightgbm.Dataset(rows[:, : len(features)]), ROUNDS)
    forest = {**forest_of(booster, features, DEPTH), "exits": []}
    Path(trees_path).write_text(json.dumps(forest, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Fits the topic trees to the rows that training/ranker/train-topics.ts exports.

Usage: fit_topics.py ROWS DESCRIPTION TREES
"""

import sys

import lightgbm
import numpy as np
from fit_ranker import PARAMETERS, Objective
from plain_forest import fit_forest, read_rows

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
    features, values, (document, prior, wanted, reachable) = read_rows(rows_path, description_path, 4)
    print(f"Fitting the topic trees to {len(values)} rows", file=sys.stderr)
    objective = mixture(document.astype(int), prior, wanted, reachable)
    fit_forest(features, values, {**TOPIC_PARAMETERS, "objective": objective}, ROUNDS, trees_path)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Fits the back-off's trees to the rows that training/decoder/fit-back-off.ts exports.

Usage: fit_back_off.py ROWS DESCRIPTION TREES
"""

import json
import sys
from pathlib import Path

import lightgbm
import numpy as np
from fit_ranker import PARAMETERS, forest_of, listwise

DEPTH = 5
ROUNDS = 120
BACK_OFF_PARAMETERS = {
    **PARAMETERS,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.2,
    # The prefixes of one query are nearly the same example, so a leaf needs many.
    "min_sum_hessian_in_leaf": 40,
    "lambda_l2": 100,
    "feature_fraction": 0.4,
}


def main(rows_path: str, description_path: str, trees_path: str) -> None:
    features = json.loads(Path(description_path).read_text())["features"]
    rows = np.fromfile(rows_path, dtype="<f4").reshape(-1, len(features) + 3)
    prefix, is_wanted, weight = rows[:, len(features) :].astype(np.float64).T
    print(f"Fitting the back-off's trees to {len(rows)} rows", file=sys.stderr)
    objective = listwise(prefix.astype(int), is_wanted, np.ones(len(rows)), weight)
    dataset = lightgbm.Dataset(rows[:, : len(features)])
    booster = lightgbm.train({**BACK_OFF_PARAMETERS, "objective": objective}, dataset, ROUNDS)
    forest = {**forest_of(booster, features, DEPTH), "exits": []}
    Path(trees_path).write_text(json.dumps(forest, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Fits the back-off's trees to the rows that training/decoder/fit-back-off.ts exports.

Usage: fit_back_off.py ROWS DESCRIPTION TREES
"""

import sys

import numpy as np
from fit_ranker import PARAMETERS, listwise
from plain_forest import fit_forest, read_rows

DEPTH = 6
ROUNDS = 160
BACK_OFF_PARAMETERS = {
    **PARAMETERS,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.17,
    # The prefixes of one query are nearly the same example, so a leaf needs many.
    "min_sum_hessian_in_leaf": 40,
    "lambda_l2": 100,
    "feature_fraction": 0.4,
}


def main(rows_path: str, description_path: str, trees_path: str) -> None:
    features, values, (prefix, is_wanted, weight) = read_rows(rows_path, description_path, 3)
    print(f"Fitting the back-off's trees to {len(values)} rows", file=sys.stderr)
    objective = listwise(prefix.astype(int), is_wanted, np.ones(len(values)), weight)
    fit_forest(features, values, {**BACK_OFF_PARAMETERS, "objective": objective}, ROUNDS, trees_path)


if __name__ == "__main__":
    main(*sys.argv[1:])

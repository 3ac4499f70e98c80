"""Reads exported rows, and fits trees to them that have no early exits."""

import json
from pathlib import Path

import lightgbm
import numpy as np
from fit_ranker import forest_of


def read_rows(rows_path: str, description_path: str, labels: int) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The features' names, their values by row, and the `labels` columns that follow them."""
    features = json.loads(Path(description_path).read_text())["features"]
    rows = np.fromfile(rows_path, dtype="<f4").reshape(-1, len(features) + labels)
    return features, rows[:, : len(features)], rows[:, len(features) :].astype(np.float64).T


def fit_forest(features: list[str], values: np.ndarray, parameters: dict, rounds: int, trees_path: str) -> None:
    booster = lightgbm.train(parameters, lightgbm.Dataset(values), rounds)
    forest = {**forest_of(booster, features, parameters["max_depth"]), "exits": []}
    Path(trees_path).write_text(json.dumps(forest, separators=(",", ":")) + "\n")

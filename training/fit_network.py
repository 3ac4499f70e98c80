"""Fits the phrase ranker's network to the shortlists that training/ranker/train-network.ts exports.

The network is written as an ONNX graph whose inputs are the columns of src/ingest/phrases/shortlist.ts.

Usage: fit_network.py DESCRIPTION NETWORK
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import swa_utils

MEMBERS = 3  # networks that are fitted apart, and whose scores are averaged
EPOCHS = 6
RATE = 2e-3
TOKEN_WIDTH = 64
WIDTH = 128
STATE_DROPOUT = 0.2
DROPOUT = 0.1
BLOCK_KINDS = 3
MOST_RULES = 16
# Each step draws this many rivals, and this many more for each query of its chapter.
RIVALS = (60, 3)
# A book with fewer queries than this weighs as much for each of them as one with this many.
FEW_QUERIES = 400


@dataclass
class Chapter:
    features: np.ndarray
    mentions: np.ndarray
    kinds: np.ndarray
    states: np.ndarray
    odds: np.ndarray
    is_query: np.ndarray
    weight: float = 1

    def inputs(self, chosen: np.ndarray) -> tuple[Tensor, ...]:
        rows = np.repeat(chosen, self.mentions)
        columns = self.features[chosen], self.mentions[chosen], self.kinds[rows], self.states[rows]
        return tuple(torch.from_numpy(np.asarray(column)) for column in columns)


def read_book(stems: list[str]) -> list[Chapter]:
    chapters = []
    for stem in stems:
        is_query = np.fromfile(f"{stem}.isQuery", bool)
        if is_query.any():
            mentions, kinds = (np.fromfile(f"{stem}.{name}", "<i4") for name in ("mentions", "kinds"))
            features = np.fromfile(f"{stem}.features", "<f4").reshape(len(mentions), -1)
            states = np.memmap(f"{stem}.states", np.int8, "r").reshape(len(kinds), -1)
            chapters.append(Chapter(features, mentions, kinds, states, np.fromfile(f"{stem}.odds", "<f4"), is_query))
    queries = sum(chapter.is_query.sum() for chapter in chapters)
    for chapter in chapters:
        chapter.weight = (FEW_QUERIES / max(queries, FEW_QUERIES)) ** 0.5 / 25
    return chapters


class Standardise(nn.Module):
    """Counts are taken by their logarithm. The lexicon's traits, which fill a byte, are on such a scale already."""

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.is_trait = nn.Buffer((sample.amax(0) > 200) & (sample.amax(0) <= 255))
        self.mean = nn.Buffer(self.compress(sample).mean(0))
        self.deviation = nn.Buffer(self.compress(sample).std(0) + 1e-3)

    def compress(self, features: Tensor) -> Tensor:
        return torch.where(self.is_trait, features, features.sign() * features.abs().log1p())

    def forward(self, features: Tensor) -> Tensor:
        return ((self.compress(features) - self.mean) / self.deviation).clamp(-5, 5)


class Member(nn.Module):
    """Describes each mention, pools a candidate's by their maximum and by attention, and adds the trees' features."""

    def __init__(self, layout: dict, standardise: Standardise) -> None:
        super().__init__()
        names, most_mentions = layout["features"], layout["mostMentions"]
        self.state_size, self.state_steps = layout["stateSize"], layout["stateSteps"]
        self.rule_column = names.index("variant")
        self.order = nn.Buffer(torch.arange(most_mentions))
        self.standardise = standardise
        self.token = nn.Linear(self.state_size, TOKEN_WIDTH)
        self.mention = nn.Linear(4 * TOKEN_WIDTH, WIDTH)
        self.place = nn.Parameter(torch.zeros(most_mentions * BLOCK_KINDS, WIDTH))
        self.attention = nn.Linear(WIDTH, 1)
        self.rule = nn.Parameter(torch.zeros(MOST_RULES, WIDTH))
        self.candidate = nn.Linear(2 * WIDTH + len(names), WIDTH)
        self.score = nn.Linear(WIDTH, 1)
        self.dropout = nn.Dropout(DROPOUT)
        nn.init.zeros_(self.score.weight)

    def forward(self, features: Tensor, mentions: Tensor, kinds: Tensor, states: Tensor) -> Tensor:
        scale = nn.functional.dropout(torch.full([self.state_size], 1 / self.state_steps), STATE_DROPOUT, self.training)
        tokens = nn.functional.linear(
            states.reshape(-1, 4, self.state_size).float(), self.token.weight * scale, self.token.bias
        )
        described = self.mention(self.dropout(tokens).flatten(1))
        is_there = self.order < mentions[:, None]
        rows = ((mentions.cumsum(0) - mentions)[:, None] + self.order) * is_there
        seen = (described[rows] + self.place[self.order * BLOCK_KINDS + kinds[rows]]).relu() * is_there[..., None]
        heed = torch.where(is_there[..., None], self.attention(seen), -1e4).softmax(1)
        evidence = torch.cat([seen.amax(1), (heed * seen).sum(1), self.standardise(features)], 1)
        hidden = self.candidate(self.dropout(evidence)) + self.rule[features[:, self.rule_column].long()]
        return self.score(hidden.relu())[:, 0]


class Committee(nn.Module):
    def __init__(self, members: list[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, features: Tensor, mentions: Tensor, kinds: Tensor, states: Tensor) -> Tensor:
        return torch.stack([member(features, mentions, kinds, states) for member in self.members]).mean(0)


def loss_of(member: Member, chapter: Chapter, random: np.random.Generator) -> Tensor:
    """Cross-entropy of a softmax over the chapter's shortlist, estimated from its queries and a sample of the rest."""
    appeal = chapter.odds**0.6
    chance = np.minimum(1, appeal / appeal.sum() * (RIVALS[0] + RIVALS[1] * chapter.is_query.sum()))
    chance[chapter.is_query] = 1
    chosen = random.random(len(chance)) < chance
    scores = member(*chapter.inputs(chosen)) - torch.from_numpy(np.log(chance[chosen]))
    return -chapter.weight * scores.log_softmax(0)[chapter.is_query[chosen]].sum()


def fit(member: Member, chapters: list[Chapter], random: np.random.Generator) -> nn.Module:
    average = swa_utils.AveragedModel(member, multi_avg_fn=swa_utils.get_ema_multi_avg_fn(0.995))
    optimiser = torch.optim.AdamW(member.parameters(), RATE, weight_decay=0.05, fused=True)
    steps = EPOCHS * len(chapters)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min(10 * (n + 1) / steps, 1 - n / steps))
    for _ in range(EPOCHS):
        for n in random.permutation(len(chapters)):
            optimiser.zero_grad()
            loss_of(member, chapters[n], random).backward()
            nn.utils.clip_grad_norm_(member.parameters(), 3)
            optimiser.step()
            schedule.step()
            average.update_parameters(member)
    return average.module


def export(committee: Committee, example: Chapter, path: str) -> None:
    candidates, mentions = {0: "candidates"}, {0: "all_mentions"}
    program = torch.onnx.export(
        committee.eval(),
        example.inputs(np.ones(len(example.odds), bool)),
        output_names=["scores"],
        dynamic_shapes=(candidates, candidates, mentions, mentions),
        verbose=False,
    )
    # The exporter notes where in this file each node came from, by absolute path.
    for node in program.model.graph:
        node.metadata_props.clear()
    program.save(path, external_data=False)


def main(description_path: str, network_path: str) -> None:
    description = json.loads(Path(description_path).read_text())
    chapters = [chapter for stems in description["books"] for chapter in read_book(stems)]
    standardise = Standardise(torch.from_numpy(np.concatenate([chapter.features[::7] for chapter in chapters])))
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    members = []
    for n in range(MEMBERS):
        print(f"Fitting network {n + 1} of {MEMBERS} to {len(chapters)} chapters", file=sys.stderr)
        members.append(fit(Member(description["layout"], standardise), chapters, random))
    export(Committee(members), chapters[0], network_path)


if __name__ == "__main__":
    main(*sys.argv[1:])

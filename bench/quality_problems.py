"""Draws the quality benchmark's problems, measures the peers on them, and prints both as JSON for quality.ts.

Each problem is cached under DIRECTORY/problems as PATH.parquet (the features and `label`), PATH.truth (a byte for each
row: 0 negative, 1 hidden, 2 known) and PATH.json (the peers' results). PATH contains the table's hash, so a changed
table gets new problems.
"""

import hashlib
import json
import re
import sys
import zlib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import arrays
import numpy as np
import polars as pl
from arrays import Floats, Labels
from peers import PEERS

TEXT_KINDS = ("screening", "text")
ALL_KINDS = (*TEXT_KINDS, "ids", "numbers")
MAX_ROWS_BY_KIND = {"screening": 6_000, "text": 6_000, "ids": 25_000, "numbers": 25_000}
# Up to this many known rows, similarity replaces the boosted peers, which can't split so few.
MAX_SIMILARITY_KNOWN_COUNT = 5
REVIEW_ROUND_COUNT = 10
REVIEW_BATCH_FRACTION = 0.05


@dataclass(frozen=True)
class Setting:
    group: str
    kinds: tuple[str, ...]
    # Capped at half of the positives.
    known_count: int
    draw_count: int = 1
    # Hidden positives above this fraction of the unlabeled rows are removed.
    max_prevalence: float | None = None


SETTINGS = [
    *(Setting(f"{count}-known", ALL_KINDS, count) for count in (1, 5)),
    *(Setting("numbers", ("numbers",), count) for count in (20, 100)),
    Setting("numbers", ("numbers",), 50, max_prevalence=0.01),
    *(Setting("text", TEXT_KINDS, count) for count in (30, 300)),
    *(Setting("ids", ("ids",), count, draw_count=2) for count in (30, 300)),
    *(Setting("review", ("screening",), count) for count in (1, 5)),
]


@dataclass(frozen=True)
class Target:
    """A table with one of its classes as the positive one."""

    table_path: Path
    kind: str
    positive_class: str


def create_generator(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


@cache
def read_population(target: Target) -> tuple[pl.DataFrame, Labels]:
    """The features and the truth of a shuffled sample of the table."""
    table = pl.read_parquet(target.table_path)
    table = table[create_generator(target.table_path.stem).permutation(table.height)[: MAX_ROWS_BY_KIND[target.kind]]]
    return table.drop("class"), (table["class"] == target.positive_class).to_numpy().astype(np.int64)


@cache
def compute_supervised_scores(target: Target) -> Floats:
    from quality_peers import score_with_supervision

    return score_with_supervision(*read_population(target))


def draw_problem(truth: Labels, setting: Setting, name: str) -> tuple[Labels, Labels]:
    """Returns the indices of the problem's rows, and their labels: 1 for known and 0 for unlabeled."""
    positive_indices = create_generator(name).permutation(np.flatnonzero(truth))
    known_count = min(setting.known_count, len(positive_indices) // 2)
    if setting.max_prevalence is not None:
        max_odds = setting.max_prevalence / (1 - setting.max_prevalence)
        positive_indices = positive_indices[: known_count + int(max_odds * np.count_nonzero(truth == 0))]
    row_indices = np.union1d(positive_indices, np.flatnonzero(truth == 0))
    return row_indices, np.isin(row_indices, positive_indices[:known_count]).astype(np.int64)


def get_batch_size(row_count: int) -> int:
    return int(REVIEW_BATCH_FRACTION * row_count)


def measure_peers(target: Target, setting: Setting, name: str) -> dict[str, Any]:
    # Imported here, so that a run on cached results does not load the learners.
    from quality_peers import score_by_similarity, simulate_review
    from sklearn.metrics import average_precision_score

    population, population_truth = read_population(target)
    row_indices, labels = draw_problem(population_truth, setting, name)
    features, truth = population[row_indices], population_truth[row_indices]
    if setting.group == "review":
        return {"hitCounts": simulate_review(features, labels, truth, get_batch_size(len(truth)), REVIEW_ROUND_COUNT)}

    def compute_ap(scores: Floats) -> float:
        return float(average_precision_score(truth[labels == 0], scores.ravel()[labels == 0]))

    # The peers share one generator. Reseeding it makes their results independent of the order of the problems.
    arrays.random.bit_generator.state = create_generator(name).bit_generator.state
    if setting.known_count <= MAX_SIMILARITY_KNOWN_COUNT:
        scores_by_peer = score_by_similarity(features, labels, target.kind in TEXT_KINDS)
        scores_by_peer |= {peer: PEERS[peer](features, labels) for peer in ("forests", "logistic")}
    else:
        scores_by_peer = {peer: score_rows(features, labels) for peer, score_rows in PEERS.items()}
    return {
        "apByPeer": {peer: compute_ap(scores) for peer, scores in scores_by_peer.items()},
        "supervisedAp": compute_ap(compute_supervised_scores(target)[row_indices]),
    }


def prepare_problem(target: Target, setting: Setting, name: str, skip_peers: bool) -> dict[str, Any]:
    """Writes the problem's files that are not cached yet, and returns its description."""
    table_hash = hashlib.sha256(target.table_path.read_bytes()).hexdigest()[:8]
    path = target.table_path.with_name("problems") / f"{name}-{table_hash}"
    truth_path, peers_path = Path(f"{path}.truth"), Path(f"{path}.json")
    if not truth_path.exists():
        features, truth = read_population(target)
        row_indices, labels = draw_problem(truth, setting, name)
        features[row_indices].with_columns(label=labels).write_parquet(f"{path}.parquet", mkdir=True)
        (truth[row_indices] + labels).astype(np.uint8).tofile(truth_path)
    if not peers_path.exists() and not skip_peers:
        print(f"measuring the peers on {name}", file=sys.stderr)
        peers_path.write_text(json.dumps(measure_peers(target, setting, name)))
    return {
        "name": name,
        "path": str(path),
        "group": setting.group,
        "kind": target.kind,
        "knownCount": setting.known_count,
        "batchSize": get_batch_size(truth_path.stat().st_size),
        "roundCount": REVIEW_ROUND_COUNT,
        "peers": json.loads(peers_path.read_text()) if peers_path.exists() else None,
    }


def prepare_problems(options: Namespace) -> Iterator[dict[str, Any]]:
    for table in json.loads((options.directory / "manifest.json").read_text()):
        for positive_class, setting in product(table["positives"], SETTINGS):
            if table["split"] != options.split or table["kind"] not in setting.kinds:
                continue
            target = Target(options.directory / f"{table['name']}.parquet", table["kind"], positive_class)
            class_name = re.sub(r"\W+", "_", positive_class)
            for draw_index in range(setting.draw_count):
                name = f"{setting.group}.{table['name']}.{class_name}.known{setting.known_count}.draw{draw_index}"
                if re.search(options.match, name):
                    yield prepare_problem(target, setting, name, options.skip_peers)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--split", required=True)
    parser.add_argument("--match", default="")
    parser.add_argument("--skip-peers", action="store_true")
    print(json.dumps(list(prepare_problems(parser.parse_args()))))


if __name__ == "__main__":
    main()

"""Tuned baselines for real tables. Each maps the features and the labels to scores.

They use typical engineered features: hours, weekdays, subnets and TF-IDF words.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from arrays import Floats, Labels, sample_unlabeled, score_in_threads

UNLABELED_SAMPLE_SIZE = 50_000
IP_ADDRESS = r"^\d+\.\d+\.\d+\.\d+$"


@dataclass
class Columns:
    numbers: pl.DataFrame
    # Ids and categories, as integer codes.
    codes: pl.DataFrame
    texts: pl.DataFrame


def derive_columns(features: pl.DataFrame) -> Columns:
    numbers: list[pl.Expr] = []
    codes: list[pl.Expr] = []
    texts: list[pl.Expr] = []
    for name, data_type in features.schema.items():
        column, head_values = pl.col(name), features[name].head(1_000).drop_nulls()
        if data_type == pl.Date:
            numbers.append(column.dt.epoch())
            codes.append(column.dt.weekday().name.suffix(" weekday"))
        elif data_type == pl.Datetime:
            numbers += [column.dt.epoch(), column.dt.hour().name.suffix(" hour")]
            codes += [column.dt.hour().name.suffix(" hour"), column.dt.weekday().name.suffix(" weekday")]
        elif data_type != pl.String:
            numbers.append(column)
        elif head_values.str.contains(IP_ADDRESS).all():
            codes += [column, column.str.extract(r"^(.*)\.").name.suffix(" subnet")]
        elif 2 * head_values.str.contains(" ").sum() > len(head_values):
            texts.append(column.fill_null(""))
        else:
            codes.append(column)
    return Columns(
        features.select(numbers).cast(pl.Float32).fill_null(strategy="mean"),
        features.select(code.rank("dense").fill_null(0) for code in codes),
        features.select(texts),
    )


def vectorize_texts(texts: pl.DataFrame, max_features: int | None) -> list[Any]:
    """A sparse matrix for each text column."""
    if texts.width == 0:
        return []
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(min_df=3, max_features=max_features, sublinear_tf=True, dtype=np.float32)
    return [vectorizer.fit_transform(text.to_list()) for text in texts]


def build_tree_features(columns: Columns) -> Floats:
    """Concatenates the numeric columns, the 100 most frequent words per text column, and the category codes."""
    parts = [columns.numbers.to_numpy(), *(matrix.toarray() for matrix in vectorize_texts(columns.texts, 100))]
    return np.hstack([part for part in [*parts, columns.codes.to_numpy()] if part.size], dtype=np.float32)


def sample_training_rows(labels: Labels, unlabeled_count: int) -> Labels:
    return np.concatenate([np.flatnonzero(labels), sample_unlabeled(labels, unlabeled_count)])


def score_with_forests(features: pl.DataFrame, labels: Labels) -> Floats:
    """15 random forests of 20 trees, each on the known rows and five times as many unlabeled ones."""
    from sklearn.ensemble import RandomForestClassifier

    x = build_tree_features(derive_columns(features))
    samples = (sample_training_rows(labels, 5 * int(labels.sum())) for _ in range(15))
    forests = [
        RandomForestClassifier(20, n_jobs=-1, random_state=0).fit(x[row_indices], labels[row_indices])
        for row_indices in samples
    ]
    trees = [tree for forest in forests for tree in forest.estimators_]
    return score_in_threads(
        lambda block: sum(tree.predict_proba(block, False)[:, 1:] for tree in trees) / len(trees), x
    )


def score_with_lightgbm(features: pl.DataFrame, labels: Labels) -> Floats:
    """Three models of 100 trees, each on the known rows against 30,000 sampled ones."""
    from lightgbm import Dataset, train

    x = build_tree_features(derive_columns(features))
    settings = {
        "objective": "binary",
        "learning_rate": 0.05,
        "num_leaves": 15,
        "lambda_l2": 10,
        "feature_fraction": 0.7,
        "is_unbalance": True,
        "verbose": -1,
    }
    samples = (sample_training_rows(labels, 30_000) for _ in range(3))
    scores = [train(settings, Dataset(x[row_indices], labels[row_indices]), 100).predict(x) for row_indices in samples]
    return np.asarray(np.mean(scores, axis=0)[:, None], dtype=np.float32)


def score_with_catboost(features: pl.DataFrame, labels: Labels) -> Floats:
    """One model of 300 trees, on the known rows against 50,000 sampled ones, with its own statistics for ids."""
    from catboost import CatBoostClassifier

    columns = derive_columns(features)
    x: Any = build_tree_features(columns)
    categorical_indices = list(range(x.shape[1] - columns.codes.width, x.shape[1]))
    row_indices = sample_training_rows(labels, UNLABELED_SAMPLE_SIZE)
    if categorical_indices:
        x = pl.from_numpy(x, orient="row").with_columns(pl.nth(categorical_indices).cast(pl.Int32))
    model = CatBoostClassifier(
        300,
        learning_rate=0.05,
        l2_leaf_reg=10,
        max_ctr_complexity=1,
        cat_features=categorical_indices,
        verbose=0,
        allow_writing_files=False,
    )
    return np.asarray(model.fit(x[row_indices], labels[row_indices]).predict_proba(x)[:, 1:], dtype=np.float32)


def build_linear_features(columns: Columns) -> Any:
    """A sparse matrix of all words, standardised numbers and one-hot codes."""
    from scipy.sparse import csr_matrix, hstack
    from sklearn.preprocessing import OneHotEncoder, scale

    parts = vectorize_texts(columns.texts, None)
    if columns.numbers.width:
        parts.append(csr_matrix(scale(np.arcsinh(columns.numbers.to_numpy(), dtype=np.float64))))
    if columns.codes.width:
        parts.append(OneHotEncoder().fit_transform(columns.codes.to_numpy()))
    return hstack(parts, "csr")


def score_with_logistic_regression(features: pl.DataFrame, labels: Labels) -> Floats:
    """Logistic regression on standardised numbers, one-hot codes and all words, against 50,000 sampled rows."""
    from sklearn.linear_model import LogisticRegression

    x = build_linear_features(derive_columns(features))
    row_indices = sample_training_rows(labels, UNLABELED_SAMPLE_SIZE)
    model = LogisticRegression(C=0.3, class_weight="balanced", solver="liblinear").fit(
        x[row_indices], labels[row_indices]
    )
    return np.asarray(model.predict_proba(x)[:, 1:], dtype=np.float32)


PEERS = {
    "forests": score_with_forests,
    "lightgbm": score_with_lightgbm,
    "catboost-50k": score_with_catboost,
    "logistic": score_with_logistic_regression,
}

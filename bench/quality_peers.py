"""What the quality benchmark compares halflit with, besides peers.py: similarity, supervision and a review loop."""

from typing import Any

import numpy as np
import polars as pl
from arrays import Floats, Labels
from lightgbm import LGBMClassifier
from peers import build_linear_features, build_tree_features, derive_columns
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

FOLD_COUNT = 4
# ELAS u4, the default model of ASReview LAB 2 and 3, from asreview/models/models.py.
ASREVIEW_TFIDF = {"ngram_range": (1, 2), "sublinear_tf": True, "max_df": 0.95}
ASREVIEW_SVM_C = 0.11
ASREVIEW_BALANCE_RATIO = 9.8


def vectorize_documents(features: pl.DataFrame, min_document_count: int) -> Any:
    """TF-IDF of the words and word pairs in all string columns together. Rows have unit length."""
    documents = features.select(pl.concat_str(pl.col(pl.String), separator=" ", ignore_nulls=True)).to_series()
    return TfidfVectorizer(min_df=min_document_count, **ASREVIEW_TFIDF).fit_transform(documents.to_list())


def score_by_similarity(features: pl.DataFrame, labels: Labels, is_text: bool) -> dict[str, Floats]:
    """Cosine similarity to the known rows' centroid, and the negated distance to the nearest known row."""
    x = vectorize_documents(features, 2) if is_text else build_linear_features(derive_columns(features))
    known_indices, unit_rows = np.flatnonzero(labels), normalize(x)
    _, distances = pairwise_distances_argmin_min(x, x[known_indices], metric="cosine" if is_text else "euclidean")
    return {"cosine": unit_rows @ unit_rows[known_indices].toarray().mean(axis=0), "nearest": -distances}


def score_with_supervision(features: pl.DataFrame, truth: Labels) -> Floats:
    """Out-of-fold scores from the true labels: LightGBM, with a logistic regression's score as one more feature."""
    columns = derive_columns(features)
    linear_model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0)
    linear_scores = cross_val_predict(
        linear_model, build_linear_features(columns), truth, cv=FOLD_COUNT, method="decision_function"
    )
    x = np.column_stack([build_tree_features(columns), linear_scores])
    booster = LGBMClassifier(n_estimators=150, learning_rate=0.05, num_leaves=15, reg_lambda=10, verbose=-1)
    return np.asarray(cross_val_predict(booster, x, truth, cv=FOLD_COUNT, method="predict_proba")[:, 1], np.float32)


def simulate_review(
    features: pl.DataFrame, labels: Labels, truth: Labels, batch_size: int, round_count: int
) -> list[int]:
    """The hits in each round of a loop with ASReview's default model, which queries the top `batch_size` open rows.

    The SVM needs two classes, so the open rows count as negatives until a verdict is negative.
    """
    x = vectorize_documents(features, 1)
    is_labeled = labels.astype(bool)
    hit_counts = []
    for _ in range(round_count):
        has_negative = not truth[is_labeled].all()
        training_indices = np.flatnonzero(is_labeled) if has_negative else np.arange(len(truth))
        targets = (truth * is_labeled)[training_indices]
        negative_weight = targets.sum() / (ASREVIEW_BALANCE_RATIO * np.count_nonzero(targets == 0))
        weights = np.where(targets, 1, negative_weight)
        model = LinearSVC(C=ASREVIEW_SVM_C, random_state=0).fit(x[training_indices], targets, weights / weights.mean())
        open_indices = np.flatnonzero(~is_labeled)
        queried_indices = open_indices[np.argsort(-model.decision_function(x[open_indices]))[:batch_size]]
        is_labeled[queried_indices] = True
        hit_counts.append(int(truth[queried_indices].sum()))
    return hit_counts

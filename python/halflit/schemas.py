"""The option and result types. Generated from src/schemas by `npm run python-types`: do not edit."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, NotRequired, Required, TypedDict

PATH_OPTIONS = frozenset(["report","verdicts"])


class LabelOptions(TypedDict, total=False):
    positive: Sequence[str | float | bool]
    "the label of each known class; other values are then unlabeled"
    negative: Sequence[str | float | bool]
    "the labels of known negatives"
    one_class: bool
    "treat all known classes as one"
    known: Any
    "the known rows in a file of their own or, with --id, their ids"
    id: str
    "the column that names each row"
    group: str
    "the column that names each row's entity, such as a patient or a customer"
    exclude: Sequence[str]
    "columns that are not features"
    include: Sequence[str]
    "columns to use though they would be left out"
    verdicts: str | PathLike[str] | Sequence[str | PathLike[str]]
    "also learn from the verdicts in one or more files from halflit review"
    method: Literal["refined", "classic"]
    "refined, or classic: the published algorithm"
    iterations: int
    "iterations in each phase"
    low: float
    "guess negative at or below this probability"
    high: float
    "guess positive at or above this probability"
    share: float | Sequence[float]
    "the share of the unlabeled rows in each known class, if you know it"
    seed: int
    "the same seed gives the same result"
    layers: Sequence[int]
    "widths of the hidden layers"
    epochs: int
    "training epochs"
    learning_rate: float
    "size of a training step"
    noise: Literal["uniform", "columns"]
    "uniform, or columns: each value from a random row"
    raw_thresholds: bool
    "put --low and --high on the raw average, as published"
    workers: int
    "worker threads (default: one for each usable core)"
    keep: Sequence[str]
    "the only input columns to write"
    top: int
    "write only the n most probable unlabeled rows"
    top_class: str
    "with --top, rank by the probability of this class"
    decided_only: bool
    "write only the rows with a label or a guess"
    training_set: bool
    "write pu_label and pu_weight, to train any classifier that takes weights"
    force: bool
    "replace existing outputs"
    explain: bool
    "add the reasons for each top candidate, and the known row that it resembles"
    report: str | PathLike[str]
    "write a report to share"
    keep_rare_values: bool
    "let the model keep the ids and words of single known rows: a watch list"


class PredictOptions(TypedDict, total=False):
    low: float
    "guess negative at or below this probability (default: the model's)"
    high: float
    "guess positive at or above this probability (default: the model's)"
    explain: bool
    "add pu_reasons to the rows whose probability is above --low"
    keep: Sequence[str]
    "the only input columns to write"
    top: int
    "write only the n most probable unlabeled rows"
    top_class: str
    "with --top, rank by the probability of this class"
    decided_only: bool
    "write only the rows with a label or a guess"
    training_set: bool
    "write pu_label and pu_weight, to train any classifier that takes weights"
    force: bool
    "replace existing outputs"
    workers: int
    "worker threads (default: one for each usable core)"


class ReviewOptions(TypedDict, total=False):
    positive: Sequence[str | float | bool]
    "the label of each known class; other values are then unlabeled"
    negative: Sequence[str | float | bool]
    "the labels of known negatives"
    one_class: bool
    "treat all known classes as one"
    known: Any
    "the known rows in a file of their own or, with --id, their ids"
    id: str
    "the column that names each row"
    group: str
    "the column that names each row's entity, such as a patient or a customer"
    exclude: Sequence[str]
    "columns that are not features"
    include: Sequence[str]
    "columns to use though they would be left out"
    verdicts: Required[str | PathLike[str] | Sequence[str | PathLike[str]]]
    "the .csv or .xlsx file of rows to check, or one for each reviewer; made if there is none"
    restore: bool
    "write a deleted verdict file again, from its store"
    random_sample: bool
    "declare that the lines you added to that file are a simple random sample"
    goal: Literal["find", "count"]
    "find the positives, or count them by an audit"
    margin: float
    "with --goal count, the relative margin of error that you want"
    next: int
    "the number of open rows in each file, which is 20 with --serve"
    recall: float
    "the share of the hidden positives that you want to find"
    method: Literal["refined", "classic"]
    "refined, or classic: the published algorithm"
    iterations: int
    "iterations in each phase"
    low: float
    "guess negative at or below this probability"
    high: float
    "guess positive at or above this probability"
    share: float | Sequence[float]
    "the share of the unlabeled rows in each known class, if you know it"
    seed: int
    "the same seed gives the same result"
    layers: Sequence[int]
    "widths of the hidden layers"
    epochs: int
    "training epochs"
    learning_rate: float
    "size of a training step"
    noise: Literal["uniform", "columns"]
    "uniform, or columns: each value from a random row"
    raw_thresholds: bool
    "put --low and --high on the raw average, as published"
    workers: int
    "worker threads (default: one for each usable core)"


class EvaluateOptions(TypedDict, total=False):
    positive: Sequence[str | float | bool]
    "the label of each class; other values are then negative"
    negative: Sequence[str | float | bool]
    "the negative labels; each other value is then a class"
    one_class: bool
    "treat all known classes as one"
    id: str
    "the column that names each row"
    group: str
    "the column that names each row's entity, such as a patient or a customer"
    exclude: Sequence[str]
    "columns that are not features"
    include: Sequence[str]
    "columns to use though they would be left out"
    known: int
    "labels to keep of each class, at most half of it"
    repeats: int
    "problems to draw"
    unlabeled: int
    "the most unlabeled rows in a problem"
    max_share: float
    "the largest share of positives among them"
    bias: str
    "pick the known rows unfairly, favouring high values of this column"
    rounds: int
    "answer this many rounds of halflit review from the truth"
    goal: Literal["find", "count"]
    "find the positives, or count them by an audit"
    margin: float
    "with --goal count, the relative margin of error that you want"
    next: int
    "the number of open rows in each file, which is 20 with --serve"
    recall: float
    "the share of the hidden positives that you want to find"
    method: Literal["refined", "classic"]
    "refined, or classic: the published algorithm"
    iterations: int
    "iterations in each phase"
    low: float
    "guess negative at or below this probability"
    high: float
    "guess positive at or above this probability"
    share: float | Sequence[float]
    "the share of the unlabeled rows in each known class, if you know it"
    seed: int
    "the same seed gives the same result"
    layers: Sequence[int]
    "widths of the hidden layers"
    epochs: int
    "training epochs"
    learning_rate: float
    "size of a training step"
    noise: Literal["uniform", "columns"]
    "uniform, or columns: each value from a random row"
    raw_thresholds: bool
    "put --low and --high on the raw average, as published"
    workers: int
    "worker threads (default: one for each usable core)"


SummaryOutput = TypedDict("SummaryOutput", {
    "path": str,
    "rows": int,
})


SummaryGuesses = TypedDict("SummaryGuesses", {
    "positive": int,
    "negative": int,
    "undecided": int,
})


SummaryColumnsRead = TypedDict("SummaryColumnsRead", {
    "name": str,
    "as": Literal["number", "category", "id", "text", "address", "tags", "time", "vector"],
    "how": str,
})


SummaryColumnsLeftOut = TypedDict("SummaryColumnsLeftOut", {
    "name": str,
    "reason": str,
})


SummaryColumns = TypedDict("SummaryColumns", {
    "used": list[str],
    "read": list[SummaryColumnsRead],
    "leftOut": list[SummaryColumnsLeftOut],
})


SummaryClassesGuessedRangesHits = TypedDict("SummaryClassesGuessedRangesHits", {
    "low": float,
    "high": float,
})


SummaryClassesGuessedRanges = TypedDict("SummaryClassesGuessedRanges", {
    "hits": SummaryClassesGuessedRangesHits,
    "precision": SummaryClassesGuessedRangesHits,
    "recall": SummaryClassesGuessedRangesHits,
})


SummaryClassesGuessed = TypedDict("SummaryClassesGuessed", {
    "rows": int,
    "precision": float | None,
    "recall": float | None,
    "ranges": NotRequired[SummaryClassesGuessedRanges],
})


SummaryClassesCandidates = TypedDict("SummaryClassesCandidates", {
    "row": int,
    "score": float,
    "probability": float,
})


SummaryClassesHidden = TypedDict("SummaryClassesHidden", {
    "estimate": float,
    "low": float,
    "high": float,
})


SummaryClassesUnfair0 = TypedDict("SummaryClassesUnfair0", {
    "kind": Literal["ranking"],
})


SummaryClassesUnfair1 = TypedDict("SummaryClassesUnfair1", {
    "kind": Literal["rule"],
    "column": str,
    "side": Literal["above", "below"],
    "edge": float,
})


SummaryClassesUnfair2 = TypedDict("SummaryClassesUnfair2", {
    "kind": Literal["verdicts"],
})


SummaryClassesShortcut = TypedDict("SummaryClassesShortcut", {
    "columns": list[str],
    "hidden": SummaryClassesHidden,
})


SummaryClassesHistogram = TypedDict("SummaryClassesHistogram", {
    "known": list[int],
    "unlabeled": list[int],
})


SummaryClasses = TypedDict("SummaryClasses", {
    "name": str,
    "expected": float,
    "guessed": SummaryClassesGuessed,
    "notRuledOut": SummaryClassesGuessed,
    "top": list[SummaryClassesGuessed],
    "candidates": list[SummaryClassesCandidates],
    "word": NotRequired[str],
    "known": int,
    "hits": int,
    "hidden": SummaryClassesHidden,
    "share": SummaryClassesHidden,
    "total": NotRequired[SummaryClassesHidden],
    "totalIfRepresentative": NotRequired[SummaryClassesHidden | None],
    "atMost": int,
    "certainty": Literal["settled", "rough", "open", "unknown"],
    "unfair": NotRequired[SummaryClassesUnfair0 | SummaryClassesUnfair1 | SummaryClassesUnfair2],
    "shortcut": NotRequired[SummaryClassesShortcut],
    "mayBeTopLabelled": NotRequired[bool],
    "signal": bool,
    "tooFewKnown": NotRequired[bool],
    "auc": float,
    "aucRange": SummaryClassesGuessedRangesHits,
    "histogram": SummaryClassesHistogram,
})


SummaryLabelsValues = TypedDict("SummaryLabelsValues", {
    "value": str | None,
    "rows": int,
    "meaning": Literal["known", "negative", "unlabeled"],
})


SummaryLabelsReviewed = TypedDict("SummaryLabelsReviewed", {
    "rows": int,
    "hits": int,
})


SummaryLabelsGroup = TypedDict("SummaryLabelsGroup", {
    "name": str,
    "from": Literal["group", "id", "values"],
    "known": int,
})


SummaryLabelsUnmatchedIds = TypedDict("SummaryLabelsUnmatchedIds", {
    "count": int,
    "examples": list[str],
})


SummaryLabels = TypedDict("SummaryLabels", {
    "source": str,
    "values": list[SummaryLabelsValues],
    "known": int,
    "negative": int,
    "unlabeled": int,
    "reviewed": NotRequired[SummaryLabelsReviewed],
    "group": NotRequired[SummaryLabelsGroup],
    "unmatchedIds": NotRequired[SummaryLabelsUnmatchedIds],
})


SummaryOptions = TypedDict("SummaryOptions", {
    "method": Literal["refined", "classic"],
    "iterations": NotRequired[int],
    "low": float,
    "high": float,
    "share": NotRequired[list[float]],
    "seed": int,
    "layers": list[int],
    "epochs": int,
    "learningRate": float,
    "noise": Literal["uniform", "columns"],
    "rawThresholds": bool,
})


SummaryExplanationsImportance = TypedDict("SummaryExplanationsImportance", {
    "column": str,
    "fall": float,
    "error": float,
})


SummaryExplanationsCandidatesReasons = TypedDict("SummaryExplanationsCandidatesReasons", {
    "column": str,
    "value": str | None,
    "words": NotRequired[list[str]],
    "when": NotRequired[str],
    "level": NotRequired[Literal["high", "low"]],
    "effect": float,
})


SummaryExplanationsCandidatesResembles = TypedDict("SummaryExplanationsCandidatesResembles", {
    "row": int,
    "name": str,
})


SummaryExplanationsCandidates = TypedDict("SummaryExplanationsCandidates", {
    "row": int,
    "score": float,
    "probability": float,
    "name": str,
    "reasons": list[SummaryExplanationsCandidatesReasons],
    "resembles": SummaryExplanationsCandidatesResembles,
})


SummaryExplanationsDoubts = TypedDict("SummaryExplanationsDoubts", {
    "row": int,
    "name": str,
    "score": float,
    "outranked": float,
    "reasons": list[SummaryExplanationsCandidatesReasons],
})


SummaryExplanations = TypedDict("SummaryExplanations", {
    "name": str,
    "importance": list[SummaryExplanationsImportance],
    "candidates": list[SummaryExplanationsCandidates],
    "doubts": list[SummaryExplanationsDoubts],
})


Summary = TypedDict("Summary", {
    "input": str,
    "rows": int,
    "output": NotRequired[SummaryOutput],
    "guesses": SummaryGuesses,
    "columns": SummaryColumns,
    "classes": list[SummaryClasses],
    "warnings": list[str],
    "labels": SummaryLabels,
    "options": SummaryOptions,
    "explanations": NotRequired[list[SummaryExplanations]],
})


PredictSummaryColumns = TypedDict("PredictSummaryColumns", {
    "used": list[str],
})


PredictSummaryClasses = TypedDict("PredictSummaryClasses", {
    "name": str,
    "expected": float,
    "guessed": SummaryClassesGuessed,
    "notRuledOut": SummaryClassesGuessed,
    "top": list[SummaryClassesGuessed],
    "candidates": list[SummaryClassesCandidates],
    "expectedRange": NotRequired[SummaryClassesGuessedRangesHits],
})


PredictSummaryDrift = TypedDict("PredictSummaryDrift", {
    "column": str,
    "kind": Literal["missing", "unseen", "scale"],
    "share": float,
    "usual": float,
})


PredictSummary = TypedDict("PredictSummary", {
    "input": str,
    "rows": int,
    "output": NotRequired[SummaryOutput],
    "guesses": SummaryGuesses,
    "columns": PredictSummaryColumns,
    "classes": list[PredictSummaryClasses],
    "warnings": list[str],
    "drift": NotRequired[list[PredictSummaryDrift]],
    "unjudged": NotRequired[int],
})


ReviewSummaryReviewReviewers = TypedDict("ReviewSummaryReviewReviewers", {
    "name": str,
    "file": str,
    "verdicts": int,
    "open": int,
    "added": int,
})


ReviewSummaryReviewAgreement = TypedDict("ReviewSummaryReviewAgreement", {
    "rows": int,
    "agreed": int,
    "kappa": float | None,
})


ReviewSummaryReviewDisagreementsVerdicts = TypedDict("ReviewSummaryReviewDisagreementsVerdicts", {
    "reviewer": str,
    "file": str,
    "line": int,
    "verdict": str,
})


ReviewSummaryReviewDisagreements = TypedDict("ReviewSummaryReviewDisagreements", {
    "row": int,
    "name": str,
    "verdicts": list[ReviewSummaryReviewDisagreementsVerdicts],
})


ReviewSummaryReviewAuditRounds = TypedDict("ReviewSummaryReviewAuditRounds", {
    "round": int,
    "chosen": int,
    "drawn": int,
    "hits": int,
    "unsure": int,
    "open": int,
    "maxWeight": float | None,
    "weight": float,
})


ReviewSummaryReviewAuditStrata = TypedDict("ReviewSummaryReviewAuditStrata", {
    "firstRank": int | None,
    "rows": float,
    "draws": int,
    "hits": int,
    "effectiveDraws": float,
    "hitRate": float,
})


ReviewSummaryReviewAudit = TypedDict("ReviewSummaryReviewAudit", {
    "margin": float,
    "met": bool,
    "verdictsLeft": int | None,
    "population": int,
    "draws": int,
    "voided": int,
    "rounds": list[ReviewSummaryReviewAuditRounds],
    "strata": list[ReviewSummaryReviewAuditStrata],
})


ReviewSummaryReviewRecall = TypedDict("ReviewSummaryReviewRecall", {
    "estimate": float,
    "low": float,
    "high": float,
    "target": float,
    "reached": bool,
    "verdictsLeft": int | None,
})


ReviewSummaryReview = TypedDict("ReviewSummaryReview", {
    "goal": Literal["find", "count"],
    "round": int,
    "verdicts": int,
    "hits": int,
    "unsure": int,
    "copies": int,
    "departed": int,
    "reviewers": list[ReviewSummaryReviewReviewers],
    "agreement": NotRequired[ReviewSummaryReviewAgreement],
    "disagreements": list[ReviewSummaryReviewDisagreements],
    "open": int,
    "added": int,
    "expected": SummaryClassesHidden,
    "hidden": SummaryClassesHidden,
    "total": SummaryClassesHidden,
    "totalIfRepresentative": SummaryClassesHidden | None,
    "audit": ReviewSummaryReviewAudit,
    "recall": ReviewSummaryReviewRecall,
    "unfair": list[str],
})


ReviewSummary = TypedDict("ReviewSummary", {
    "input": str,
    "rows": int,
    "output": NotRequired[SummaryOutput],
    "guesses": SummaryGuesses,
    "columns": SummaryColumns,
    "classes": list[SummaryClasses],
    "warnings": list[str],
    "labels": SummaryLabels,
    "options": SummaryOptions,
    "explanations": NotRequired[list[SummaryExplanations]],
    "review": ReviewSummaryReview,
})


EvaluationClasses = TypedDict("EvaluationClasses", {
    "name": str,
    "known": int,
    "hidden": int,
})


EvaluationMethodsRuns = TypedDict("EvaluationMethodsRuns", {
    "auc": float,
    "ap": float,
    "f1": float,
    "error": float,
    "brier": float,
    "shareError": float,
    "decided": float,
    "right": float | None,
    "coverage": float | None,
})


EvaluationMethodsClassifier = TypedDict("EvaluationMethodsClassifier", {
    "auc": float,
    "ap": float,
})


EvaluationMethodsReview = TypedDict("EvaluationMethodsReview", {
    "verdicts": int,
    "recall": float,
    "coverage": float | None,
    "reached": float | None,
    "early": float | None,
})


EvaluationMethods = TypedDict("EvaluationMethods", {
    "method": Literal["refined", "classic", "baseline"],
    "auc": float,
    "ap": float,
    "f1": float,
    "error": float,
    "brier": float,
    "shareError": float,
    "decided": float,
    "right": float | None,
    "coverage": float | None,
    "runs": list[EvaluationMethodsRuns],
    "classifier": EvaluationMethodsClassifier,
    "review": NotRequired[list[EvaluationMethodsReview]],
})


Evaluation = TypedDict("Evaluation", {
    "input": str,
    "values": list[SummaryLabelsValues],
    "classes": list[EvaluationClasses],
    "unlabeled": int,
    "repeats": int,
    "seed": int,
    "bias": NotRequired[str],
    "leftOut": list[SummaryColumnsLeftOut],
    "methods": list[EvaluationMethods],
    "supervised": EvaluationMethodsClassifier,
})


Question = TypedDict("Question", {
    "row": int,
    "score": float,
    "probability": float,
    "chance": float,
    "round": int,
    "class": str,
    "reasons": list[SummaryExplanationsCandidatesReasons],
    "resembles": NotRequired[SummaryExplanationsCandidatesResembles],
})

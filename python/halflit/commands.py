"""`label`, `predict`, `review` and `evaluate`, on tables in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Generic, TypeVar, Unpack

import numpy as np
import pyarrow as pa

from .display import ProgressOption
from .frames import Frame, Indices, convert_column, wrap_frame
from .model import Model
from .process import MODEL_FILE, InputError
from .request import OUTPUT_FILE, Response, send_request
from .schemas import (
    EvaluateOptions,
    Evaluation,
    LabelOptions,
    PredictOptions,
    PredictSummary,
    Question,
    ReviewOptions,
    ReviewSummary,
    Summary,
)

TableType = TypeVar("TableType")
SummaryType = TypeVar("SummaryType")

# With one of these options, the output's rows are not the input's, and `ROW_INDEX_COLUMN` identifies them.
ROW_SELECTION_OPTIONS = ("top", "decided_only", "training_set")
ROW_INDEX_COLUMN = "halflit row index"


@dataclass(frozen=True, repr=False, eq=False)
class Result(Generic[TableType, SummaryType]):
    """Displays as its `summary`. `table` has the input's type and index, with the `pu_*` columns added."""

    table: TableType
    summary: SummaryType

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        return str(self.summary._repr_html_())  # type: ignore[attr-defined]


@dataclass(frozen=True, repr=False, eq=False)
class LabelResult(Result[TableType, Summary]):
    model: Model


@dataclass(frozen=True, repr=False, eq=False)
class ReviewResult(Result[TableType, ReviewSummary]):
    """`table` and `questions` hold the rows that this round added to the verdict file, best first."""

    questions: list[Question]


def label(
    data: TableType, label: Any = None, *, progress: ProgressOption = None, **options: Unpack[LabelOptions]
) -> LabelResult[TableType]:
    """Learns from the known and unlabeled rows of `data`, then scores every row.

    `label` is a column's name, its index from 0, or one value for each row. `options` are those of `halflit label`.
    """
    frame = wrap_frame(data)
    table = frame.to_arrow()
    labelled_table, label_options = resolve_labels(table, label, options)
    request_options = {**label_options, "save_model": MODEL_FILE}
    output, response = score_frame("label", frame, table.column_names, labelled_table, request_options, progress)
    assert response.model
    return LabelResult(output, response.summary, Model(response.model))


def predict(
    data: TableType,
    model: Model | str | PathLike[str],
    *,
    progress: ProgressOption = None,
    **options: Unpack[PredictOptions],
) -> Result[TableType, PredictSummary]:
    """Scores new rows with `model`, or the model file at that path. `options` are those of `halflit predict`."""
    frame = wrap_frame(data)
    table = frame.to_arrow()
    content = (model if isinstance(model, Model) else Model.load(model)).content
    request_options = {**options, "model": MODEL_FILE}
    output, response = score_frame("predict", frame, table.column_names, table, request_options, progress, content)
    return Result(output, response.summary)


def review(
    data: TableType, label: Any = None, *, progress: ProgressOption = None, **options: Unpack[ReviewOptions]
) -> ReviewResult[TableType]:
    """Learns from the verdicts in the file or files `verdicts`, and appends the next rows to check to each.

    `options` are those of `halflit review`. The result's `pu_row` is that of the verdict file, which counts from 1.
    """
    frame = wrap_frame(data)
    table = frame.to_arrow()
    response = send_request("review", *resolve_labels(table, label, options), progress)
    rows = np.array([question["row"] for question in response.questions], np.int64)
    probabilities = pa.array([question["probability"] for question in response.questions], pa.float32())
    added = pa.table({"pu_row": rows + 1, "pu_probability": probabilities})
    return ReviewResult(build_output(frame, table.column_names, rows, added), response.summary, response.questions)


def evaluate(
    data: object, truth: Any, *, progress: ProgressOption = None, **options: Unpack[EvaluateOptions]
) -> Evaluation:
    """Hides most labels of `truth`, and measures the guesses. `options` are those of `halflit evaluate`."""
    table, name = resolve_column(wrap_frame(data).to_arrow(), truth)
    summary: Evaluation = send_request("evaluate", table, {**options, "truth": name}, progress).summary
    return summary


def resolve_column(table: pa.Table, column: Any) -> tuple[pa.Table, str]:
    """Returns the name of `column`. If it is a sequence of values, it is appended to `table` under an unused name."""
    names = table.column_names
    if isinstance(column, str):
        return table, names[-1] if column == "last" and column not in names else column
    if isinstance(column, int | np.integer):
        if str(column) in names:
            return table, str(column)
        if not -len(names) <= column < len(names):
            raise InputError(f"the column index {column} is out of range for {len(names)} columns")
        return table, names[column]
    values = convert_column(column)
    if len(values) != table.num_rows:
        raise InputError(f"there are {len(values):,} labels for {table.num_rows:,} rows")
    name = "label"
    while name in map(str.lower, names):
        name += "_"
    return table.append_column(name, values), name


def resolve_labels(table: pa.Table, label: Any, options: Mapping[str, Any]) -> tuple[pa.Table, dict[str, Any]]:
    """Returns the request's table and options. `known` may be a table or, with `id`, a sequence of ids."""
    known = options.get("known")
    if known is None:
        if label is not None:
            table, label = resolve_column(table, label)
    elif options.get("id") and np.ndim(known) == 1 and not getattr(getattr(known, "dtype", None), "names", None):
        known = pa.table({options["id"]: convert_column(known)})
    elif label is None:
        known = wrap_frame(known).to_arrow()
    else:
        known, label = resolve_column(wrap_frame(known).to_arrow(), label)
    return table, {**options, "label": label, "known": known}


def score_frame(
    command: str,
    frame: Frame,
    names: Sequence[str],
    table: pa.Table,
    options: Mapping[str, Any],
    progress: ProgressOption,
    model: bytes | None = None,
) -> tuple[Any, Response]:
    """Runs `command` on `table`. Only the added columns come back, and are joined to `frame`, which has `names`."""
    keep = options.get("keep")
    keep = names if keep is None else [str(name) for name in keep]
    if missing_names := [name for name in keep if name not in names]:
        raise InputError(f"keep names {missing_names[0]!r}, which is not a column")
    index_column = ROW_INDEX_COLUMN if any(options.get(name) for name in ROW_SELECTION_OPTIONS) else None
    if index_column:
        table = table.append_column(index_column, pa.array(np.arange(table.num_rows)))
    request_options = {**options, "output": OUTPUT_FILE, "keep": [index_column] if index_column else []}
    response = send_request(command, table, request_options, progress, model=model, row_index_column=index_column)
    added, rows = response.output, None
    if index_column:
        added, rows = added.drop_columns(index_column), added[index_column].to_numpy()
    return build_output(frame, names, rows, added, keep), response


def build_output(
    frame: Frame, names: Sequence[str], rows: Indices | None, added: pa.Table, keep: Sequence[str] | None = None
) -> Any:
    """An added column replaces an input column of the same name."""
    selected_names = set(names if keep is None else keep) - set(added.column_names)
    return frame.build_output([index for index, name in enumerate(names) if name in selected_names], rows, added)

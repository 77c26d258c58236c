import json
import pickle
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import ROOT

import halflit

ADDED_COLUMNS = ["pu_score", "pu_probability", "pu_guess"]


def test_label_matches_the_cli_and_keeps_the_index(frame, result, tmp_path):
    frame.to_parquet(tmp_path / "in.parquet", index=False)
    arguments = ["label", "in.parquet", "--label", "fraud", "-o", "out.parquet", "--json"]
    summary = json.loads(subprocess.check_output(["node", ROOT / "dist/cli.js", *arguments], cwd=tmp_path))
    expected = pd.read_parquet(tmp_path / "out.parquet").set_index(frame.index)
    pd.testing.assert_frame_equal(result.table, expected)
    assert result.summary["classes"] == summary["classes"]
    assert list(frame.columns) == ["amount", "age", "city", "fraud"]


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
        lambda frame: pa.RecordBatch.from_pandas(frame, preserve_index=False),
        lambda frame: np.array(frame.to_records(index=False)),
    ],
    ids=["polars", "table", "batch", "structured"],
)
def test_the_result_has_the_type_of_the_input(frame, result, convert):
    data = convert(frame)
    table = halflit.label(data, "fraud").table
    assert type(table) is type(data)
    assert np.array_equal(np.asarray(table["pu_score"]), result.table["pu_score"])
    top = halflit.predict(data, result.model, top=5, keep=["amount"]).table
    expected = halflit.predict(frame, result.model, top=5).table
    assert np.array_equal(np.asarray(top["amount"]), expected["amount"])


def test_a_matrix_takes_its_labels_from_an_array_or_a_column_index(frame):
    matrix = frame[["amount", "age", "fraud"]].to_numpy()
    table = halflit.label(matrix[:, :2], frame["fraud"].to_numpy()).table
    assert table.dtype.names == ("x0", "x1", *ADDED_COLUMNS)
    assert np.array_equal(table["pu_score"], halflit.label(matrix, 2).table["pu_score"])


def test_integer_column_names_and_mixed_types_are_returned_unchanged(frame):
    data = frame.set_axis([5, 0, 1, 2], axis=1).assign(mixed=[1, "a", None] * 200)
    result = halflit.label(data, 2)
    assert result.summary["labels"]["known"] == 40
    pd.testing.assert_frame_equal(result.table.drop(columns=ADDED_COLUMNS), data)


def test_a_training_set_repeats_the_index_of_each_uncertain_row(frame, result):
    data = frame.set_axis([f"row {index}" for index in range(len(frame))])
    training = halflit.label(data, "fraud", training_set=True)
    table = training.table
    assert list(table.columns) == [*frame.columns, "pu_label", "pu_weight"]
    assert len(table) > len(data)
    pd.testing.assert_frame_equal(table[frame.columns], data.loc[table.index])
    weights = table["pu_weight"][table["pu_label"] == "positive"].reindex(data.index, fill_value=0)
    assert np.allclose(weights, result.table["pu_probability"], atol=0.002)
    assert training.summary["columns"] == result.summary["columns"]


def test_known_rows_can_be_ids_or_a_separate_table(frame, result):
    data = frame.drop(columns="fraud").assign(case=np.arange(len(frame)))
    is_known = frame["fraud"].to_numpy() == 1
    by_id = halflit.label(data, id="case", known=data["case"][is_known])
    assert np.array_equal(by_id.table["pu_score"], result.table["pu_score"])
    by_table = halflit.label(data[~is_known], known=data[is_known], exclude=["case"], top=7)
    assert (by_table.summary["labels"]["known"], len(by_table.table)) == (40, 7)


def test_review_returns_the_queried_rows_and_label_uses_their_verdicts(problem, tmp_path, monkeypatch):
    frame, truth = problem
    monkeypatch.chdir(tmp_path)
    first = halflit.review(frame, "fraud", verdicts="review.csv", next=20)
    sheet = pd.read_csv("review.csv", dtype=str)
    rows = sheet["pu_row"].astype(int).to_numpy() - 1
    pd.testing.assert_frame_equal(first.table[frame.columns], frame.iloc[rows])
    sheet.assign(verdict=np.where(truth[rows], "yes", "no")).to_csv("review.csv", index=False)

    second = halflit.review(frame, "fraud", verdicts=tmp_path / "review.csv", next=0)
    assert (second.summary["review"]["hits"], len(second.table)) == (truth[rows].sum(), 0)
    decided = halflit.label(frame, "fraud", verdicts="review.csv", decided_only=True, low=0, high=1)
    assert decided.summary["warnings"] == []
    assert set(frame["amount"].iloc[rows]) <= set(decided.table["amount"])


def test_several_verdict_files_are_one_review(problem, tmp_path, monkeypatch):
    frame, truth = problem
    monkeypatch.chdir(tmp_path)
    paths = ["first.csv", tmp_path / "second.csv"]
    added_count = len(halflit.review(frame, "fraud", verdicts=paths, next=20).table)
    for path in paths:
        sheet = pd.read_csv(path, dtype=str)
        sheet.assign(verdict=np.where(truth[sheet["pu_row"].astype(int) - 1], "yes", "no")).to_csv(path, index=False)
    assert halflit.label(frame, "fraud", verdicts=paths).summary["labels"]["reviewed"]["rows"] == added_count == 36


def test_an_audit_bounds_the_hidden_total(problem, tmp_path):
    frame, truth = problem
    options = {"verdicts": tmp_path / "audit.csv", "goal": "count", "margin": 0.5, "next": 150}
    halflit.review(frame, "fraud", **options)
    sheet = pd.read_csv(options["verdicts"], dtype=str)
    verdicts = np.where(truth[sheet["pu_row"].astype(int) - 1], "yes", "no")
    sheet.assign(verdict=verdicts).to_csv(options["verdicts"], index=False)
    review = halflit.review(frame, "fraud", **options).summary["review"]
    assert review["total"]["estimate"] == pytest.approx(truth.sum() - 40, rel=0.3)
    assert (review["audit"]["margin"], review["audit"]["met"]) == (0.5, True)


def test_evaluate_takes_the_truth_as_an_array(problem):
    frame, truth = problem
    evaluation = halflit.evaluate(frame.drop(columns="fraud"), truth, repeats=1, method="refined")
    assert evaluation["methods"][0]["auc"] > 0.95


def test_a_saved_model_predicts_like_the_original(frame, result, tmp_path):
    result.model.save(tmp_path / "model")
    with pytest.raises(FileExistsError):
        result.model.save(tmp_path / "model")
    # The input's own pu_ columns are replaced.
    table = halflit.predict(result.table, tmp_path / "model").table
    assert list(table.columns) == [*frame.columns, *ADDED_COLUMNS]
    assert np.array_equal(table["pu_score"], result.model.score(frame)["pu_score"])
    assert result.model.score(frame[:0]).column_names == ADDED_COLUMNS


def test_the_summary_displays_as_escaped_text(frame):
    result = pickle.loads(pickle.dumps(halflit.label(frame.rename(columns={"age": "<age>"}), "fraud")))
    assert "40 known" in repr(result.summary)
    assert "&lt;age&gt;" in result._repr_html_()
    assert "Wrote" not in repr(result)


def test_progress_is_a_bar_a_callback_or_silent(frame, result, capsys):
    stages = []
    halflit.label(frame, "fraud", progress=lambda stage, done, total: stages.append(stage))
    halflit.predict(frame, result.model)
    assert {"learning", "scoring"} <= set(stages)
    assert capsys.readouterr().err == ""
    halflit.predict(frame, result.model, progress=True)
    assert "\rscoring " in capsys.readouterr().err

"""One call of the library, through the hidden command `halflit client`."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from .display import ProgressOption, SummaryDict, open_progress
from .process import MODEL_FILE, Launcher
from .schemas import PATH_OPTIONS, Question

# halflit's messages quote the input file name.
INPUT_FILE = "DataFrame"
OUTPUT_FILE = "output.arrows"
MAX_BATCH_ROW_COUNT = 1 << 20


@dataclass(frozen=True)
class Response:
    summary: Any
    questions: list[Question]
    # The content of `OUTPUT_FILE` and of `MODEL_FILE`, or None if there is no such file.
    output: pa.Table
    model: bytes | None


def send_request(
    command: str,
    table: pa.Table,
    options: Mapping[str, object],
    progress: ProgressOption,
    *,
    model: bytes | None = None,
    row_index_column: str | None = None,
) -> Response:
    """Runs `command` on `table` in a temporary directory. `options` has snake_case keys, and may hold Arrow tables."""
    with (
        tempfile.TemporaryDirectory(prefix="halflit-") as directory,
        # Node starts while the input is written.
        Launcher().start(["client"], directory) as child,
        child.stdout,
        open_progress(progress) as report_progress,
    ):
        model_path, output_path = Path(directory, MODEL_FILE), Path(directory, OUTPUT_FILE)
        if model is not None:
            model_path.write_bytes(model)
        # A broken pipe means that the child has exited, and `wait_for_exit` reports the cause.
        with suppress(BrokenPipeError), child.stdin:
            request = {
                "command": command,
                "input": write_table(table, directory, INPUT_FILE),
                "options": encode_options(options, directory),
                "rowIndexColumn": row_index_column,
            }
            child.stdin.write(json.dumps(request, default=encode_value, allow_nan=False).encode())
        last_line = b""
        for last_line in child.stdout:
            if report_progress and last_line.startswith(b'{"progress"'):
                update = json.loads(last_line)["progress"]
                report_progress(update["stage"], update["done"], update["total"])
        child.wait_for_exit()
        result = json.loads(last_line)["result"]
        return Response(
            SummaryDict(result["summary"], result["text"]),
            result.get("questions", []),
            read_table(output_path) if output_path.exists() else None,
            model_path.read_bytes() if model_path.exists() else None,
        )


def encode_options(options: Mapping[str, Any], directory: str) -> dict[str, object]:
    """Converts `options` to the library's. It validates none, so an option that is new to the library passes too."""
    encoded: dict[str, object] = {}
    for name, value in options.items():
        if isinstance(value, pa.Table):
            value = write_table(value, directory, name)
        elif isinstance(value, os.PathLike) or (name in PATH_OPTIONS and isinstance(value, str) and value):
            value = os.path.abspath(value)
        elif name in PATH_OPTIONS and isinstance(value, list | tuple):
            value = [os.path.abspath(path) if path and isinstance(path, str | os.PathLike) else path for path in value]
        if value is not None:
            encoded[re.sub("_(.)", lambda match: match[1].upper(), name)] = value
    return encoded


def encode_value(value: object) -> object:
    """The `default` of `json.dumps`, for NumPy scalars and for collections such as a pandas Index."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"an option can't have the type {type(value).__name__}")


def write_table(table: pa.Table, directory: str, name: str) -> str:
    """Writes `table` as an Arrow stream, which halflit can read in several passes, and returns `name`."""
    with pa.OSFile(os.path.join(directory, name), "wb") as file, pa.ipc.new_stream(file, table.schema) as stream:
        stream.write_table(table, MAX_BATCH_ROW_COUNT)
    return name


def read_table(path: Path) -> pa.Table:
    with pa.OSFile(str(path)) as file:
        return pa.ipc.open_stream(file).read_all()

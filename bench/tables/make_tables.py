"""Writes each table of the catalog to DIRECTORY/NAME.parquet, and lists them in DIRECTORY/manifest.json."""

import json
from argparse import ArgumentParser
from pathlib import Path

import polars as pl
from catalog import SOURCES_BY_KIND, Table
from packages import Packages, describe_package


def write_table(table: Table, packages: Packages, output_directory: Path) -> dict[str, object]:
    """Returns the manifest fields that depend on the data."""
    frame = table.read(packages)
    class_counts = dict(frame["class"].value_counts(sort=True).iter_rows())
    if missing_classes := set(table.positive_classes) - set(class_counts):
        raise ValueError(f"table {table.name} lacks the classes {missing_classes}. It has {list(class_counts)}")
    frame.select(pl.exclude("class"), "class").write_parquet(output_directory / f"{table.name}.parquet")
    return {"rows": frame.height, "positives": {name: class_counts[name] for name in table.positive_classes}}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--packages", type=Path, help="where to keep the downloads (default: DIRECTORY/packages)")
    arguments = parser.parse_args()
    arguments.directory.mkdir(parents=True, exist_ok=True)
    packages = Packages((arguments.packages or arguments.directory / "packages").resolve())
    manifest = [
        {
            "name": table.name,
            "kind": kind,
            "split": source.split,
            **write_table(table, packages, arguments.directory),
            "source": source.name,
            "package": describe_package(source.package),
            "credit": source.credit,
            "license": source.license,
        }
        for kind, sources in SOURCES_BY_KIND.items()
        for source in sources
        for table in source.tables
    ]
    (arguments.directory / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


if __name__ == "__main__":
    main()

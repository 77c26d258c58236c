"""Readers for data frames. Each returns the features and the truth column `class`, without columns that leak it."""

import polars as pl
from packages import Packages


def assign_class(frame: pl.DataFrame, truth: pl.Expr, *leaking_columns: str) -> pl.DataFrame:
    """Adds `truth` as `class`. Drops the columns that it reads, `leaking_columns`, and rows where it is null."""
    features = frame.drop({*truth.meta.root_names(), *leaking_columns})
    return features.with_columns(frame.select(truth.cast(pl.String).alias("class"))).drop_nulls("class")


def name_class(condition: pl.Expr, name: str) -> pl.Expr:
    """`name` where `condition` is true, "other" where it is false, and null where it is null."""
    return pl.when(condition).then(pl.lit(name)).when(~condition).then(pl.lit("other"))


def read_flights(packages: Packages, months: list[int], truth: pl.Expr) -> pl.DataFrame:
    """The schedule and the tail number of each flight in `months` whose `truth` is not null."""
    flights = packages.read_r_frame("nycflights13", "flights").filter(pl.col("month").is_in(months))
    return flights.select(
        pl.datetime("year", "month", "day", "hour", "minute").alias("scheduled_departure"),
        "carrier",
        "flight",
        "tailnum",
        "origin",
        "dest",
        "distance",
        truth.alias("class"),
    ).drop_nulls("class")


def read_cancelled_flights(packages: Packages) -> pl.DataFrame:
    """The tail number is null only for cancelled flights, so it would leak the class."""
    return read_flights(packages, [1, 2], name_class(pl.col("dep_time").is_null(), "cancelled")).drop("tailnum")


def read_late_flights(packages: Packages) -> pl.DataFrame:
    return read_flights(packages, [6, 7], name_class(pl.col("dep_delay") >= 120, "late"))


def read_bird_strikes(packages: Packages) -> pl.DataFrame:
    frame = pl.read_csv(packages.get_npm_data_directory("vega-datasets") / "birdstrikes.csv", try_parse_dates=True)
    truth = name_class(pl.col("Effect Amount of damage") != "None", "damage")
    return assign_class(frame, truth, "Cost Other", "Cost Repair", "Cost Total $")


def read_movie_ratings(packages: Packages) -> pl.DataFrame:
    frame = packages.read_r_frame("dslabs", "movielens").with_columns(pl.from_epoch("timestamp"))
    return assign_class(frame, name_class(pl.col("rating") <= 1, "disliked"), "title")

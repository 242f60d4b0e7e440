"""What a replay on Spark gives back. The columns are those of the JSON."""

from __future__ import annotations

import os
from datetime import datetime
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Literal, Union, get_args, get_origin, get_type_hints

from attrs import astuple, has

from yarnsm.errors import YarnsmError
from yarnsm.replay._output.export import COLUMNS, row_of
from yarnsm.replay._records import Transition
from yarnsm.replay.result import Application, Finding, Result
from yarnsm.replay.spark.driver import SparkReplay

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

NAMES = ("transitions", "findings", "applications")

# A log's clock has no zone, and Spark must not give it the session's.
_TYPES = {str: "string", int: "bigint", float: "double", bool: "boolean", datetime: "timestamp_ntz"}
_TRANSITION_TYPES = {"time": datetime, "line": int}
_TRANSITIONS = ", ".join(f"`{name}` {_TYPES[_TRANSITION_TYPES.get(name, str)]}" for name in COLUMNS)


class Tables:
    """Three DataFrames, whose rows are in no particular order."""

    def __init__(self, spark: SparkSession, job: SparkReplay) -> None:
        self._spark = spark
        self._job = job

    @cached_property
    def transitions(self) -> DataFrame:
        rows = self._job.transitions().map(_transition_row)
        return self._spark.createDataFrame(rows, _TRANSITIONS, verifySchema=False)

    @cached_property
    def findings(self) -> DataFrame:
        rest = self._spark.sparkContext.parallelize([*map(astuple, self._job.rest.findings)], 1)
        rows = self._job.summaries.flatMap(lambda each: each.findings.listed).map(astuple)
        return self._spark.createDataFrame(rows.union(rest), spark_type(Finding))

    @cached_property
    def applications(self) -> DataFrame:
        rows = self._job.summaries.flatMap(lambda each: each.listed()).map(astuple)
        return self._spark.createDataFrame(rows, spark_type(Application))

    def write_parquet(self, folder: str | os.PathLike[str]) -> None:
        """Write each table to a new folder of its name, inside this one."""
        from pyspark.errors import AnalysisException

        # Like the logs' paths, one with no scheme is local, whatever Hadoop's default may be.
        place = str(folder) if "://" in str(folder) else f"file://{Path(folder).absolute()}"
        for name in NAMES:
            path = f"{place.rstrip('/')}/{name}"
            try:
                getattr(self, name).write.parquet(path)
            except AnalysisException as error:
                if "PATH_ALREADY_EXISTS" in str(error):
                    raise YarnsmError(f"{path} exists already; write to another folder") from error
                raise

    def result(self) -> Result:
        """Return what `yarnsm.replay.replay` would. All findings come to the driver."""
        return self._job.result()


def spark_type(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return spark_type(next(one for one in arguments if one is not NoneType))
    if origin is Literal:
        return _TYPES[type(arguments[0])]
    if origin is tuple:
        return f"array<{spark_type(arguments[0])}>"
    if has(hint):
        fields = (f"`{name}`: {spark_type(kind)}" for name, kind in get_type_hints(hint).items())
        return f"struct<{', '.join(fields)}>"
    return _TYPES[hint]


def _transition_row(step: Transition) -> tuple[object, ...]:
    time, *rest = row_of(step)
    return datetime.fromisoformat(str(time)) if time else None, *rest

"""What a replay on Spark gives back."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import astuple

from yarnsm.errors import YarnsmError
from yarnsm.replay.result import Application, Finding, Result
from yarnsm.replay.spark import frames
from yarnsm.replay.spark.driver import SparkReplay

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

NAMES = ("transitions", "findings", "applications")


class Tables:
    """Three DataFrames, whose rows are in no particular order."""

    def __init__(self, spark: SparkSession, job: SparkReplay) -> None:
        self._spark = spark
        self._job = job

    @cached_property
    def transitions(self) -> DataFrame:
        rows = self._job.transitions().map(frames.transition_row)
        return self._spark.createDataFrame(rows, frames.TRANSITIONS, verifySchema=False)

    @cached_property
    def findings(self) -> DataFrame:
        rest = self._spark.sparkContext.parallelize([*map(astuple, self._job.rest.findings)], 1)
        rows = self._job.summaries.flatMap(frames.finding_rows).union(rest)
        return self._spark.createDataFrame(rows, frames.spark_type(Finding))

    @cached_property
    def applications(self) -> DataFrame:
        rows = self._job.summaries.flatMap(frames.application_rows)
        return self._spark.createDataFrame(rows, frames.spark_type(Application))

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
        """What `yarnsm.replay.replay` gives. Findings and applications come to the driver."""
        return self._job.result()

"""Replay on Apache Spark, with the code that one process runs.

Executors parse the files and check the partitions. No line of a log passes through the driver.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from yarnsm.errors import YarnsmError
from yarnsm.machine import Chart
from yarnsm.replay._options import STUCK_AFTER, Options
from yarnsm.replay.spark.driver import SparkReplay
from yarnsm.replay.spark.tables import Tables

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

__all__ = ["Tables", "replay"]


def replay(
    spark: SparkSession,
    *paths: str | os.PathLike[str],
    hadoop: str | None = None,
    machine: str | None = None,
    view: str | None = None,
    charts: Iterable[Chart[Any, Any]] = (),
    stuck_after: float = STUCK_AFTER,
    partitions: int | None = None,
) -> Tables:
    """Run `yarnsm.replay.replay` on executors that can import yarnsm and reach the paths.

    The applications are checked in so many `partitions`. The default is one a core, or one for
    each 256 MiB of log if that is more.
    """
    if not hasattr(spark, "sparkContext"):
        raise YarnsmError("the first argument must be a SparkSession, and not one of Spark Connect")
    options = Options(
        hadoop=hadoop, machine=machine, view=view, charts=charts, stuck_after=stuck_after
    )
    return Tables(spark, SparkReplay(spark.sparkContext, paths, options, partitions))

"""Machines made with stock `transitions`, read as charts that can be drawn and checked against."""

from yarnsm.machine.stock.chart import StockChart
from yarnsm.machine.stock.loading import as_chart, machine_of

__all__ = ["StockChart", "as_chart", "machine_of"]

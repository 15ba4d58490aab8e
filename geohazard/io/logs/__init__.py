"""Read layer logs: one long table, one sheet for each hole, or one file for each."""

from geohazard.io.logs.layout import is_log, log_tables
from geohazard.io.logs.reading import read_logs

__all__ = ["is_log", "log_tables", "read_logs"]

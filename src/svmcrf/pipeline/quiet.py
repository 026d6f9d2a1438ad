"""Shortens what Snakemake prints during a run. Its log file in `.snakemake/log/` keeps it all."""

import logging
import time
from typing import Any

from snakemake.settings.types import Quietness
from snakemake_interface_logger_plugins.common import LogEvent

_SECONDS_A_LINE = 10
_ROUTINE_EVENTS = (
    *(LogEvent.JOB_INFO, LogEvent.GROUP_INFO, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED),
    *(LogEvent.RUN_INFO, LogEvent.RESOURCES_INFO),
)
_ROUTINE_TEXTS = (
    *("Assuming unrestricted", "Building DAG", "Using shell", "Select jobs"),
    *("Updating checkpoint", "Conda environments"),
)


def shorten_output(workflow: Any, logger: logging.Logger) -> None:
    """Hide Snakemake's lines about each job, if it was asked to be quiet about their reasons.

    A project's profile asks for that. Snakemake's own `--quiet rules progress` would also hide
    which job failed and all progress, and would still print two lines each time a job starts.
    """
    settings = workflow.output_settings
    wants_all = workflow.dryrun or settings.verbose or settings.printshellcmds
    if Quietness.REASON in (settings.quiet or ()) and not wants_all:
        for handler in logger.handlers:
            is_file = isinstance(handler, logging.FileHandler)
            if isinstance(handler, logging.StreamHandler) and not is_file:
                handler.addFilter(_Routine())


class _Routine(logging.Filter):
    """Drops routine records, except for a line of progress every few seconds."""

    def __init__(self) -> None:
        super().__init__()
        self._shown = time.monotonic()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno > logging.INFO:
            return True
        event = getattr(record, "event", None)
        if getattr(record, "rule_name", "").endswith("wait_for_store"):  # it says why nothing runs
            return event == LogEvent.JOB_INFO
        if event == LogEvent.PROGRESS:
            if is_due := time.monotonic() - self._shown > _SECONDS_A_LINE:
                self._shown = time.monotonic()
            return is_due
        return event not in _ROUTINE_EVENTS and not str(record.msg).startswith(_ROUTINE_TEXTS)

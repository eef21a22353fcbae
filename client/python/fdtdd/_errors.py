"""The daemon's errors as exceptions, and its warnings as Python's."""

import inspect
import warnings
from collections.abc import Mapping


class Error(Exception):
    """Switch on `code`. `path` is a JSON Pointer into the job, or empty."""

    def __init__(self, code: str, message: str, path: str = "") -> None:
        super().__init__(code, message, path)
        self.code, self.message, self.path = code, message, path

    def __str__(self) -> str:
        return _describe(self.code, self.message, self.path)


class NoDaemonError(Error):
    """No daemon answers, or it went away and has not come back."""


class JobFailedError(Error):
    """The job was accepted, and then failed. `code` says why.

    After `solver_changed`, `successor` is the id of the job that runs its input again.
    """

    successor: int | None = None


class JobCancelledError(Error):
    """The job was cancelled or deleted before it was over."""


class JobWarning(UserWarning):
    """The job runs, but its results may not be what you want. `job` is None in validation."""

    def __init__(self, code: str, message: str, path: str = "", job: int | None = None) -> None:
        super().__init__(code, message, path, job)
        self.code, self.message, self.path, self.job = code, message, path, job

    def __str__(self) -> str:
        # Python shows a text only once, so the id also keeps the next job's warning from hiding.
        start = "" if self.job is None else f"job {self.job}: "
        return start + _describe(self.code, self.message, self.path)


def _describe(code: str, message: str, path: str) -> str:
    return f"{path}: {message} [{code}]" if path else f"{message} [{code}]"


def warn(warning: Mapping[str, str], job: int | None = None) -> None:
    """Issues it at the user's own line, however deep in this package it is noticed."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    issued = JobWarning(warning["code"], warning["message"], warning["path"], job)
    warnings.warn(issued, stacklevel=level)

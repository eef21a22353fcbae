"""One job on a daemon: waiting for it, steering it, and reading its results."""

from __future__ import annotations

import math
import pathlib
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING
from urllib.parse import quote

from . import _progress, _stream
from ._address import Path
from ._errors import Error, JobCancelledError, JobFailedError, warn
from ._http import BLOCK_BYTES, Connection, Json, route
from ._picture import Picture
from ._remote_file import open_remote

# Both take about a second to import, so that is left to the calls that need them.
if TYPE_CHECKING:
    import xarray
    from skrf.network import Network

_BAR_SECONDS, _QUIET_SECONDS = 0.2, 5.0  # between two looks at a job that is waited for


class Job:
    """Comes from `Client.run`, `submit` or `job`. It holds no results: each call asks anew."""

    def __init__(self, connection: Connection, id: int) -> None:
        self.id = id
        self._connection = connection
        self._warned: list[Json] = []

    @property
    def _path(self) -> str:
        return f"/v1/jobs/{self.id}"

    def __repr__(self) -> str:
        return f"<fdtdd.Job {self.id} at {self._connection.address.text}>"

    def status(self) -> Json:
        """The job as the API describes it, with `state`, `plan`, `progress` and `warnings`."""
        return self._connection.json("GET", self._path)

    def wait(self, timeout: float | None = None, *, progress: bool | None = None) -> Json:
        """The status, once the job has succeeded. Raises if it fails or is cancelled.

        There is a bar on a terminal and in a notebook, unless `progress` says otherwise. Neither
        Ctrl-C nor the TimeoutError after `timeout` seconds stops the job. If an upgrade gives the
        job a successor, this object warns of that and becomes the successor.
        """
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        shown = _progress.is_watched() if progress is None else progress
        while True:
            status = self._await_end(deadline, shown)
            successor = (status["error"] or {}).get("successor")
            if not successor:
                self._conclude(status)
                return status
            warn(status["error"], self.id)
            self.id = successor

    def _await_end(self, deadline: float, shown: bool) -> Json:
        with closing(_progress.Bar(self.id, shown)) as bar:
            status = self.status()
            while True:
                if self._news(status):
                    bar.make_room()
                self._warn(status)
                bar.show(status)
                if status["ended"]:
                    return status
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError(f"job {self.id} is still {status['state']}")
                seconds = min(left, _BAR_SECONDS if shown else _QUIET_SECONDS)
                status = self._connection.json("GET", f"{self._path}?wait={seconds:.3f}")

    def cancel(self) -> Json:
        """Stops it. Its samples so far stay readable."""
        return self._connection.json("POST", f"{self._path}/cancel")

    def pause(self) -> Json:
        """Saves it and frees its device, or holds it in the queue."""
        return self._connection.json("POST", f"{self._path}/pause")

    def resume(self) -> Json:
        """Queues a paused job again."""
        return self._connection.json("POST", f"{self._path}/resume")

    def delete(self) -> None:
        """Removes a job that is not running, with its results."""
        # Not repeated: a second attempt could not tell success from a wrong id.
        with self._connection.open("DELETE", self._path):
            pass

    def stream(
        self, *monitors: str, start: int | None = None, point: int | None = None
    ) -> Iterator[_stream.Samples]:
        """The samples from step `start` on, as they are computed: all probes, or those named.

        Each comes once, also if the daemon restarts. After the last, it raises unless the job has
        succeeded. It never goes on with a successor's samples.
        """
        query = {"monitor": monitors or None, "from": start, "point": point}
        end = yield from _stream.follow(self._connection, f"{self._path}/stream", query)
        if end["state"] != "deleted":
            self._warn(self.status())
        self._conclude(end)

    def monitors(self, *, point: int | None = None) -> list[str]:
        """The names of those that have a result by now."""
        return [monitor["name"] for monitor in self._listing(point)["monitors"]]

    def result(
        self,
        monitor: str,
        *,
        point: int | None = None,
        start: int | None = None,
        stop: int | None = None,
    ) -> xarray.Dataset:
        """In SI. `start` and `stop` slice the first axis. Before success, the samples so far."""
        from . import _datasets

        if start is None and stop is None and self._is_stored(monitor, point):
            path = route(f"{self._path}/results.h5", {"point": point})
            with open_remote(self._connection, path) as file:
                return _datasets.from_file(file, monitor)
        # Text is slower and has a limit, but is there in any state, or says why it is not.
        path = route(self._result_path(monitor), {"point": point, "from": start, "to": stop})
        return _datasets.from_json(self._connection.json("GET", path))

    def network(self, monitor: str, *, point: int | None = None) -> Network:
        """An s_parameters monitor. The column of a port without a waveform is NaN."""
        from . import _networks

        dataset = self.result(monitor, point=point)
        if "point" in dataset.dims:
            raise Error("usage", f"job {self.id} is a sweep: give a point, or call networks()")
        return _networks.from_dataset(dataset, monitor)[0]

    def networks(self, monitor: str) -> list[Network]:
        """One for each finished point of a sweep, with the swept values as its `params`."""
        from . import _networks

        return _networks.from_dataset(self.result(monitor), monitor)

    def picture(self, monitor: str, **query: object) -> Picture:
        """The daemon's plot of a result. The keywords are the query of `format=png`."""
        path = route(self._result_path(monitor), query | {"format": "png"})
        return Picture(self._connection.fetch("GET", path))

    def download(self, path: Path, monitor: str | None = None, **query: object) -> pathlib.Path:
        """Saves all results as HDF5, or one monitor in the format of the path's ending.

        The keywords are the route's query, such as `point`. A file is replaced only by a whole one.
        """
        target = pathlib.Path(path)
        if monitor is None:
            source = route(f"{self._path}/results.h5", query)
        else:
            source = route(self._result_path(monitor), {"format": _format_of(target)} | query)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fdtdd-") as folder:
            draft = pathlib.Path(folder, "draft")

            def attempt() -> None:
                with self._connection.open("GET", source) as reply, draft.open("wb") as file:
                    self._connection.check_framing(reply)
                    shutil.copyfileobj(reply, file, BLOCK_BYTES)

            self._connection.persist(attempt)
            draft.replace(target)
        return target

    def _listing(self, point: int | None) -> Json:
        return self._connection.json("GET", route(f"{self._path}/results", {"point": point}))

    def _is_stored(self, monitor: str, point: int | None) -> bool:
        """Whether a result file has it, in one piece."""
        listing = self._listing(point)
        return listing["complete"] and any(
            entry["name"] == monitor and entry.get("stacked", True) for entry in listing["monitors"]
        )

    def _result_path(self, monitor: str) -> str:
        return f"{self._path}/results/{quote(monitor, safe='')}"

    def _news(self, status: Json) -> list[Json]:
        return [warning for warning in status["warnings"] if warning not in self._warned]

    def _warn(self, status: Json) -> None:
        for warning in self._news(status):
            self._warned.append(warning)
            warn(warning, self.id)

    def _conclude(self, ending: Json) -> None:
        """Takes the status of a job that has ended, or its stream's end record."""
        state, error = ending["state"], ending.get("error") or {}
        if state in ("cancelled", "deleted"):
            raise JobCancelledError(state, f"job {self.id} was {state}")
        if state != "succeeded":
            message = f"job {self.id} {state}: {error.get('message', 'only its owner sees why')}"
            failure = JobFailedError(error.get("code") or state, message, error.get("path", ""))
            failure.successor = error.get("successor")
            raise failure


def _format_of(path: pathlib.Path) -> str:
    """The daemon refuses a format that it does not know, and names the ones that it does."""
    ending = path.suffix.lower().removeprefix(".")
    return "touchstone" if re.fullmatch(r"s\d+p", ending) else ending

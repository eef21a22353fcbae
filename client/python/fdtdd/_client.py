"""A daemon, and what can be asked of it without a job's id."""

import os
import uuid
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from ._address import Path, usual_places
from ._document import Document, encode, upload
from ._errors import warn
from ._http import Connection, Json, find_daemon, log, plain, route
from ._job import Job
from ._picture import Picture


class Client:
    """Finds the daemon as fdtdctl does. Threads may share a client.

    `server`, `token` and `cacert` default to FDTD_SERVER, FDTD_TOKEN and FDTD_CACERT. When the
    daemon goes away later, a call keeps trying for `retry` seconds.

    A document is a dict, or the path of a JSON file. The files and arrays that its objects name
    are uploaded.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        cacert: Path | None = None,
        retry: float = 60,
    ) -> None:
        server = server or os.environ.get("FDTD_SERVER")
        cacert = cacert or os.environ.get("FDTD_CACERT") or None
        address = find_daemon([server] if server else usual_places(), cacert)
        self._connection = Connection(address, token or os.environ.get("FDTD_TOKEN"), retry)

    @property
    def server(self) -> str:
        """The address that was given or found."""
        return self._connection.address.text

    def __repr__(self) -> str:
        return f"<fdtdd.Client of {self.server}>"

    def run(
        self,
        document: Document,
        *,
        priority: int | None = None,
        key: str | None = None,
        progress: bool | None = None,
    ) -> Job:
        """`submit`, and then `Job.wait`."""
        job = self.submit(document, priority=priority, key=key)
        try:
            job.wait(progress=progress)
        except KeyboardInterrupt:
            log.warning("job %d goes on: Client.job(%d) finds it again", job.id, job.id)
            raise
        return job

    def submit(
        self, document: Document, *, priority: int | None = None, key: str | None = None
    ) -> Job:
        """Queues a job once, however often the request must be repeated.

        With a `key` of your own, repeating the whole call gives the same job too.
        """
        headers = {"Idempotency-Key": plain(key, "the key") if key else str(uuid.uuid4())}
        body = encode(self._connection, document)
        path = route("/v1/jobs", {"priority": priority})
        status = self._connection.json("POST", path, body, headers)
        job = self.job(status["id"])
        job._warn(status)
        return job

    def validate(self, document: Document) -> Json:
        """Checks a job and queues nothing. The answer has its `plan`, `warnings` and `tuning`."""
        answer = self._connection.json("POST", "/v1/validate", encode(self._connection, document))
        for warning in answer["warnings"]:
            warn(warning)
        return answer

    def preview(self, document: Document, **query: object) -> Picture:
        """A cut through the model, such as `z=1.6` in the job's units. Keywords are the query."""
        body = encode(self._connection, document)
        return Picture(self._connection.fetch("POST", route("/v1/preview", query), body))

    def upload(self, source: Path | NDArray[Any]) -> str:
        """Sends a mesh or a voxel array, and gives the id for an object's `file`."""
        return upload(self._connection, source)

    def job(self, id: int) -> Job:
        """A job that was submitted earlier."""
        return Job(self._connection, id)

    def jobs(self, *, state: str | None = None, owner: str | None = None) -> Iterator[Json]:
        """The status of each job, newest first. Pages are fetched as they are needed."""
        query: Json = {"state": state, "owner": owner}
        while True:
            page = self._connection.json("GET", route("/v1/jobs", query))
            yield from page["jobs"]
            if page["next"] is None:
                return
            query["before"] = page["next"]

    def system(self) -> Json:
        """The daemon's `version`, `devices`, `queue` and `limits`."""
        return self._connection.json("GET", "/v1/system")

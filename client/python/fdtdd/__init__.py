"""A client for fdtdd, the FDTD daemon.

job = fdtdd.Client().run("dipole.json")
job.result("rx")  # an xarray.Dataset
"""

from ._client import Client
from ._errors import Error, JobCancelledError, JobFailedError, JobWarning, NoDaemonError
from ._job import Job
from ._picture import Picture
from ._stream import Samples

__all__ = [
    "Client",
    "Error",
    "Job",
    "JobCancelledError",
    "JobFailedError",
    "JobWarning",
    "NoDaemonError",
    "Picture",
    "Samples",
]

"""S-parameters as scikit-rf networks."""

import json
from typing import Any

import numpy as np
import xarray
from skrf.frequency import Frequency
from skrf.network import Network

from ._datasets import coordinate_name, label
from ._errors import Error
from ._http import Json


def from_dataset(dataset: xarray.Dataset, monitor: str) -> list[Network]:
    """One for each point of a sweep, named after its values; otherwise just one."""
    if dataset.attrs["type"] != "s_parameters":
        kind = dataset.attrs["type"]
        raise Error("usage", f'"{monitor}" is a {kind}: only s_parameters make a network')
    if "point" not in dataset.dims:
        return [_network(dataset, dataset.attrs["impedance"], monitor, {})]
    sweep = json.loads(dataset.attrs["sweep"])
    impedances = json.loads(dataset.attrs.get("per_point", "{}")).get("impedance")
    networks = []
    for row in range(dataset.sizes["point"]):
        values = {coordinate_name(key): _hashable(column[row]) for key, column in sweep.items()}
        name = ", ".join(f"{key}={_short(value)}" for key, value in values.items())
        impedance = impedances[row] if impedances else dataset.attrs["impedance"]
        networks.append(_network(dataset.isel(point=row), impedance, name, values))
    return networks


def _hashable(value: Any) -> float | str:
    return value if isinstance(value, int | float) else label(value)


def _short(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def _network(dataset: xarray.Dataset, impedance: Any, name: str, params: Json) -> Network:
    # scikit-rf wants them rising, and a list of wavelengths falls.
    frequency, rows = np.unique(dataset["frequency"].values, return_index=True)
    network = Network(
        frequency=Frequency.from_f(frequency, unit="Hz"),
        s=dataset["s"].values[rows],
        z0=np.tile(impedance, (len(rows), 1)),
        name=name,
        params=params or None,
    )
    network.port_names = [str(port) for port in dataset["ports"].values]
    network.frequency.unit = "GHz"  # of plots only
    return network

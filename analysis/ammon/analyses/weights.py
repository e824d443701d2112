"""Recorded weights as sparse matrices."""

import numpy as np
import xarray as xr
from scipy.sparse import csr_array

from ammon.phases import resolve_name
from ammon.run import get_input


def weights(run: xr.Dataset, projection: str | None = None, snapshot: int = -1) -> "csr_array[np.float64]":
    """Return the (target, source) matrix at index `snapshot` of NAME_weight_time, by default the last.

    The rows of unrecorded target cells are empty. A synapse of weight 0 is stored explicitly.
    """
    name, config = resolve_name(run, "projections", "weight", projection), get_input(run)
    target_count, source_count = (
        int(config["populations"][config["projections"][name][key]]["size"]) for key in ("to", "from")
    )
    synapses = run[f"{name}_target"].values, run[f"{name}_source"].values
    return csr_array((run[f"{name}_weight"][snapshot].values, synapses), shape=(target_count, source_count))

"""The base class and helpers of the ANNarchy models.

In the event form a cell emits a spike event at every step at which its rate is positive, so inactive inputs cost
nothing. The rate form, which is ANNarchy's conventional one, visits every synapse at every step.
"""

import sys
from collections.abc import Mapping, Sequence

import ANNarchy as ann
import numpy as np

from peers.reference import Array, PeerArguments

# The event form transmits a rate as a fixed-point integer. An int cannot alias the float sums, so the compiler loads it
# once per source instead of once per synapse.
FIXED_POINT_SCALE = 2.0**24
OPTIMIZATION_FLAGS = ["-O3", "-ffast-math", "-funroll-loops", "-mprefer-vector-width=512"]

Parameters = Mapping[str, Array | float]


class Network:
    """Uses one thread, single precision and short indices. It compiles into the working directory."""

    def __init__(self, arguments: PeerArguments) -> None:
        del sys.argv[1:]  # ANNarchy also parses the command line
        self.reference, self.is_event_driven = arguments.reference, arguments.form == "event"
        self.compiler_flags = " ".join(OPTIMIZATION_FLAGS + arguments.architecture_flags)
        self.storage_order = "pre_to_post" if self.is_event_driven else "post_to_pre"
        self.rng = np.random.default_rng(1)
        self.network = ann.Network(dt=1000 * self.reference.dt, seed=1)
        self.network.config(dtype=ann.float32, num_threads=1, only_int_idx_type=False, suppress_warnings=True)

    def compile_network(self) -> None:
        self.network.compile(compiler="g++", compiler_flags=self.compiler_flags, silent=True)

    def create_population(
        self,
        size: int,
        parameters: Parameters,
        equations: Sequence[str | ann.Variable],
        spike_condition: str | None = None,
    ) -> ann.Population:
        declarations = {
            name: ann.Parameter(0.0, locality="global" if isinstance(value, float) else "local")
            for name, value in parameters.items()
        }
        if spike_condition and not self.is_event_driven:  # a rate neuron must define r, even if it is unused
            spike_condition, equations = None, [*equations, "r = 0.0"]
        neuron = ann.Neuron(parameters=declarations, equations=list(equations), spike=spike_condition)
        population = self.network.create(size, neuron)
        population.set(parameters)
        return population

    def format_input(self, target: str) -> str:
        """Return the expression for the summed input `target`, from a population that spikes in the event form."""
        return f"g_{target}" if self.is_event_driven else f"sum({target})"


def connect_rows(
    projection: ann.Projection, rows: Array, weights: Array | float, storage_order: str = "post_to_pre"
) -> None:
    """Connect target i to the sources rows[i]. A scalar `weights` is stored once for all synapses."""

    def build_connectivity(pre: ann.Population, post: ann.Population, dt: float) -> ann.LILConnectivity:
        synapses = ann.LILConnectivity(dt=dt)
        for target, row in enumerate(rows):
            row_weights = weights[target].tolist() if isinstance(weights, np.ndarray) else [weights]
            synapses.add(target, row.tolist(), row_weights, [0.0])
        return synapses

    projection.from_function(build_connectivity, storage_format="csr", storage_order=storage_order)
    projection._single_constant_weight = isinstance(weights, float)


def get_weights(projection: ann.Projection, targets: Array) -> Array:
    """Return the weights onto `targets`, with shape (target, afferent)."""
    return np.array([projection.dendrite(int(target)).w for target in targets])

"""The benchmark workloads. Each is an input in inputs/bench, with its peers, durations and tolerance."""

import math
from dataclasses import dataclass

from program import Overrides


@dataclass(frozen=True)
class Peer:
    """One implementation (`form`) of a workload in another simulator, in the module peers.`module`."""

    simulator: str
    module: str
    form: str
    is_optimized: bool  # a simulator's other forms are far slower, so they run for a shorter simulated time
    max_duration: float = math.inf  # simulated seconds

    @property
    def label(self) -> str:
        return f"{self.simulator}, {self.form}"


@dataclass(frozen=True)
class Workload:
    """Durations are in simulated seconds.

    `ammon_duration` equals `optimized_duration` unless the cost of a step is independent of the animal's position.
    """

    peers: tuple[Peer, ...]
    optimized_duration: float
    conventional_duration: float
    ammon_duration: float
    tolerance: float  # relative, for every statistic; covers the variation between random wirings
    control_overrides: Overrides  # one wrong parameter, which must exceed the tolerance
    sampled_target_count: int = 500  # target cells whose weights are compared
    sample_interval: float = 0.5  # between the compared rates
    conventional_tolerance_factor: float = 1  # above 1 where the shorter duration increases the variation

    def get_duration(self, peer: Peer) -> float:
        return min(peer.max_duration, self.optimized_duration if peer.is_optimized else self.conventional_duration)

    def get_tolerance(self, peer: Peer) -> float:
        return self.tolerance * (1 if peer.is_optimized else self.conventional_tolerance_factor)


def make_peers(simulator: str, module: str, optimized_form: str, conventional_form: str) -> tuple[Peer, ...]:
    return (
        Peer(simulator, module, optimized_form, is_optimized=True),
        Peer(simulator, module, conventional_form, is_optimized=False),
    )


PREDICTIVE_PEERS = (
    *make_peers("ANNarchy", "annarchy_predictive", "event", "rate"),
    *make_peers("BrainPy", "brainpy_predictive", "batched", "event"),
)
RATE_PEERS = (
    *make_peers("ANNarchy", "annarchy_rates", "event", "rate"),
    *make_peers("Brian2", "brian2_rates", "event", "summed"),
    Peer("BrainPy", "brainpy_rates", "event", is_optimized=True),
)
# A batch needs several steps whose inputs are known and whose weights are constant.
BATCHABLE_PEERS = (*RATE_PEERS, Peer("BrainPy", "brainpy_rates", "batched", is_optimized=True))
STATIC_PEERS = (*BATCHABLE_PEERS, Peer("NEST", "nest_static", "rate", is_optimized=False, max_duration=1))
CELL_PEERS = make_peers("RatInABox", "ratinabox_cells", "batched", "stepwise")
WORKLOADS = {
    # The map takes the full duration to form. In 20 s few of the sampled targets learn, so the variation is high.
    "predictive": Workload(
        PREDICTIVE_PEERS,
        1800,
        20,
        1800,
        0.02,
        {"projections.schaffer.rule.eta": 0.5},
        1000,
        sample_interval=5,
        conventional_tolerance_factor=8,
    ),
    "static": Workload(STATIC_PEERS, 10, 4, 120, 0.02, {"projections.temporoammonic.gain": 0.95}),
    # The weights nearly converge on each pass through a field, so the statistics depend only weakly on eta.
    "every_step": Workload(RATE_PEERS, 20, 2, 20, 0.03, {"projections.schaffer.rule.eta": 0.5}, 2500),
    "small": Workload(RATE_PEERS, 900, 60, 900, 0.06, {"projections.schaffer.rule.tuft": 0.7}),
    # Few cells are active within the conventional duration, so many targets are sampled.
    "recurrent": Workload(RATE_PEERS, 20, 2, 20, 0.05, {"projections.recurrent.rule.eta": 0.0008}, 2500),
    "delayed_recurrent": Workload(BATCHABLE_PEERS, 20, 2, 20, 0.05, {"projections.recurrent.rule.eta": 0.0008}, 2500),
    "boundary": Workload(CELL_PEERS, 2, 2, 1800, 0.01, {"arena.walls": []}),
    "spatial": Workload(CELL_PEERS, 60, 20, 3600, 0.001, {"populations.grid.floor": 0.02}),
    "successor": Workload(CELL_PEERS, 100, 4, 100, 0.005, {"projections.schaffer.rule.eta": 0.08}),
}

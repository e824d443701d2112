"""The parameters and the wiring of the predictive workload. docs/models/predictive-map.md gives its equations."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import yaml

from peers.reference import Array, Reference, draw_afferents

TRACE_CUTOFF = 0.1  # a decayed eligibility up to this value becomes 0


@dataclass(frozen=True)
class PredictiveRule:
    steps_per_tick: int
    gamma: float
    trace_decay: float  # per tick
    eta_w: float
    eta_u: float
    teacher_weight: float
    threshold: float
    familiar_after: float
    familiar_factor: float
    anneal_after: float
    anneal_floor: float

    @classmethod
    def from_reference(cls, reference: Reference) -> Self:
        """Read the values to which Ammon resolved each `auto`."""
        derived = {key: float(value) for key, value in yaml.safe_load(reference.dataset.derived).items()}
        plateau, rule = "populations.ca1.plateau", "projections.schaffer.rule"
        interval = derived[f"{plateau}.interval"]
        return cls(
            steps_per_tick=round(interval / reference.dt),
            gamma=derived[f"{rule}.discount"],
            trace_decay=float(np.exp(-interval / derived[f"{rule}.trace_tau"])),
            eta_w=derived[f"{rule}.eta"],
            eta_u=reference.projections["temporoammonic"]["rule"]["eta"],
            teacher_weight=derived[f"{rule}.teacher_weight"],
            threshold=derived[f"{plateau}.threshold"],
            familiar_after=derived[f"{plateau}.familiar_after"],
            familiar_factor=reference.populations["ca1"]["plateau"]["familiar_factor"],
            anneal_after=derived[f"{rule}.anneal_after"],
            anneal_floor=derived[f"{rule}.anneal_floor"],
        )

    def compute_discounts(self) -> list[float]:
        """Return the weight of the teacher's rate in C, for each step of a tick's interval."""
        return [(1 - self.gamma) * self.gamma**step for step in range(self.steps_per_tick)]


def draw_schaffer_synapses(
    reference: Reference, teacher_weight: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return the sources and the initial weights, with shape (target, afferent). Each row includes its teacher."""
    rows = draw_afferents(reference, "schaffer", rng)
    teachers = np.arange(len(rows)) % reference.populations["ca3"]["size"]
    targets_without_teacher = np.flatnonzero((rows != teachers[:, None]).all(axis=1))
    rows[targets_without_teacher, targets_without_teacher % rows.shape[1]] = teachers[targets_without_teacher]
    rows.sort(axis=1)
    return rows, (rows == teachers[:, None]) * np.float32(teacher_weight)

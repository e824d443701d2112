"""The predictive map is learned from filtered Poisson spikes."""

import pytest
from predictive_helpers import (
    assert_map_learned,
    compute_mass_ratio,
    compute_r_squared,
    parametrize_seed,
    print_metrics,
)

INPUT_NAME = "spiking_predictive_map"


@parametrize_seed
@pytest.mark.parametrize("spike_tau", [0.02, 0.1])
def test_map_is_learned_from_spikes(runner, seed, spike_tau):
    assert_map_learned(
        runner.run(INPUT_NAME, {"seed": seed, "projections.schaffer.spike_tau": spike_tau}), 0.9, (0.85, 1.15)
    )


def test_spike_noise_lowers_mass_without_averaging(runner):
    mass_ratio, control_mass_ratio = (
        compute_mass_ratio(runner.run(INPUT_NAME, overrides))
        for overrides in ({}, {"populations.ca1.plateau.averaging": 0})
    )
    print_metrics(mass_ratio_without_averaging=control_mass_ratio)
    assert abs(mass_ratio - 1) < 0.1 < 1 - control_mass_ratio


def test_map_is_not_learned_when_spike_rate_is_near_zero(runner):
    """The rates are unchanged, but a peak of one spike per 1000 s transmits almost nothing."""
    r_squared = compute_r_squared(runner.run(INPUT_NAME, {"populations.ca3.spike_rate": 0.001}))
    print_metrics(r_squared=r_squared)
    assert r_squared < 0.78

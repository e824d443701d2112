"""Fields are stable within a visit without plasticity, but only learned fields persist after synaptic turnover."""

import pytest
from field_helpers import (
    assert_in_bounds,
    compute_epoch_maps,
    compute_mean_correlation,
    compute_median_information,
    get_bins,
)


def make_second_visit_overrides(normal_turnover, blocked_turnover, **normal_overrides):
    """Set the turnover of both projections in the second visit. `normal_overrides` applies to `to_normal` only."""
    projections = {
        "to_normal": {"turnover": normal_turnover, **normal_overrides},
        "to_blocked": {"turnover": blocked_turnover},
    }
    return {"phases.second_visit.set": None, "phases.second_visit.set.projections": projections}


@pytest.fixture(scope="module")
def run(run_with_seed):
    return run_with_seed("field_stability")


@pytest.fixture(scope="module")
def control_run(run_with_seed):
    return run_with_seed("field_stability", make_second_visit_overrides(normal_turnover=1, blocked_turnover=0))


def correlate_visits(run, population):
    """Return r between the last half of the first visit and the first half of the second visit."""
    first_maps, second_maps = (
        compute_epoch_maps(run, population, phase)[0] for phase in ("first_visit", "second_visit")
    )
    return compute_mean_correlation(first_maps[1], second_maps[0], get_bins(run, "epoch_bin"))


def test_learned_fields_persist_after_turnover(run, control_run):
    controls = {"blocked": correlate_visits(run, "blocked"), "full_turnover": correlate_visits(control_run, "normal")}
    assert_in_bounds("r across visits", correlate_visits(run, "normal"), min_value=0.6, **controls)


def test_unlearned_fields_decorrelate_after_turnover(run, control_run):
    correlation, control_correlation = correlate_visits(run, "blocked"), correlate_visits(control_run, "blocked")
    assert_in_bounds("r, blocked", correlation, max_value=0.3, no_turnover=control_correlation)


def test_unlearned_fields_are_stable_within_visit(run):
    bins = get_bins(run, "epoch_bin")
    epoch_maps, _ = compute_epoch_maps(run, "blocked", "first_visit")
    correlation = compute_mean_correlation(*epoch_maps, bins)
    assert_in_bounds("r within a visit", correlation, min_value=0.8, across_visits=correlate_visits(run, "blocked"))
    assert_in_bounds("information", compute_median_information(epoch_maps[0], bins), min_value=2)


def test_learned_fields_persist_when_plasticity_is_disabled_in_second_visit(run, run_with_seed):
    overrides = make_second_visit_overrides(normal_turnover=0.7, blocked_turnover=0.7, plastic=False)
    correlation = correlate_visits(run_with_seed("field_stability", overrides), "normal")
    control_correlation = correlate_visits(run, "blocked")
    assert_in_bounds("r, blocked in the second visit", correlation, min_value=0.6, blocked_in_both=control_correlation)

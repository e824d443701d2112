"""Property-based tests of invariants that hold for any map."""

import numpy as np
from ammon import measures
from ammon.measures import Bins, Spikes
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

LOOP = Bins.track(12, 1, periodic=True)
fast_settings = settings(max_examples=40, derandomize=True, deadline=None, database=None)
rate_arrays = arrays(float, 12, elements=st.integers(0, 50), fill=st.nothing()).filter(np.any)
occupancy_arrays = arrays(float, 12, elements=st.floats(0.1, 10))


@fast_settings
@given(rate_arrays, occupancy_arrays, st.floats(1e-3, 1e3))
def test_information_is_gain_invariant_and_bounded_by_minus_log_sparsity(rate_map, occupancy, gain):
    information = measures.spatial_information(rate_map, LOOP, occupancy)
    assert_allclose(measures.spatial_information(gain * rate_map, LOOP, occupancy), information, atol=1e-12)
    assert -1e-12 <= information <= 1e-12 - np.log2(measures.sparsity(rate_map, LOOP, occupancy))


@fast_settings
@given(rate_arrays, occupancy_arrays, st.integers(0, 11))
def test_measures_on_loop_are_shift_invariant(rate_map, occupancy, shift):
    shifted_map = measures.maps_from_sums(np.roll(rate_map * occupancy, shift), np.roll(occupancy, shift), LOOP)
    assert_allclose(shifted_map, np.roll(measures.maps_from_sums(rate_map * occupancy, occupancy, LOOP), shift))
    assert rate_map.min() - 1e-9 <= shifted_map.min() <= shifted_map.max() <= rate_map.max() + 1e-9
    assert measures.count_fields(np.roll(rate_map, shift), LOOP) == measures.count_fields(rate_map, LOOP)
    shifted_shape = measures.field_shape(np.roll(rate_map, shift), LOOP, 3.2 + shift)
    assert_allclose(shifted_shape, measures.field_shape(rate_map, LOOP, 3.2), atol=1e-9)


@fast_settings
@given(rate_arrays, arrays(float, 12, elements=st.floats(0, 12)))
def test_spikes_and_equivalent_rates_give_equal_maps(counts, positions):
    time = 0.1 * np.arange(12)
    spikes = Spikes.from_trains([np.repeat(time, counts.astype(int))])
    spike_map = measures.rate_maps(spikes, time, positions, LOOP).maps[0]
    assert_allclose(spike_map, measures.rate_maps(counts / 0.1, time, positions, LOOP).maps)


@fast_settings
@given(rate_arrays.filter(np.ptp), rate_arrays.filter(np.ptp))
def test_map_correlation_is_pearson_r(first, second):
    assert_allclose(measures.map_correlation(first, second, LOOP), np.corrcoef(first, second)[0, 1], atol=1e-12)

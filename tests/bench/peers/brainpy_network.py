"""The projection and the base class of the BrainPy models.

The event form transmits with brainevent's event-driven product for graded events, which skips silent sources. The
batched form transmits a block of steps with constant weights at once: brainevent extracts the rows of the sources that
are active in any of them, and one dense product follows.

brainevent's event-driven updates ignore the presynaptic rate, and its general ones visit every synapse. Both forms
therefore update the rows of the active sources with array operations, which XLA performs in place.
"""

from collections.abc import Callable

import brainevent
import brainpy as bp
import brainpy.math as bm
import jax
import jax.numpy as jnp
import numpy as np
from scipy.sparse import csr_matrix

from peers.reference import Array, PeerArguments, Stopwatch, compute_statistics, print_result

CHUNK_ROW_COUNT = 64  # rows per dense product


def list_true_indices(mask: jax.Array, chunk_size: int = 1) -> tuple[jax.Array, jax.Array]:
    """Return the indices at which `mask` is true, with shape (chunk, `chunk_size`), and the count of chunks in use.

    Unused elements equal mask.size.
    """
    padded_size = mask.size + -mask.size % chunk_size
    indices = jnp.flatnonzero(mask, size=padded_size, fill_value=mask.size)
    return indices.reshape(-1, chunk_size), (mask.sum() + chunk_size - 1) // chunk_size


class Projection(bp.BrainPyObject):
    """A source-major CSR matrix. `rows` and `weights` have shape (target, afferent)."""

    def __init__(self, rows: Array, weights: Array, source_count: int) -> None:
        super().__init__()
        row_offsets = np.arange(len(rows) + 1) * rows.shape[1]
        matrix = csr_matrix((weights.ravel(), rows.ravel(), row_offsets), (len(rows), source_count)).tocsc()
        # An extra silent source makes a slice of max_row_length valid at every row.
        self.max_row_length = int(np.diff(matrix.indptr).max())
        self.shape = source_count + 1, len(rows)
        self.initial_weights = np.pad(matrix.data.astype(np.float32), (0, self.max_row_length))
        self.weights = bm.Variable(jnp.asarray(self.initial_weights))
        self.targets = bm.Variable(jnp.asarray(np.pad(matrix.indices, (0, self.max_row_length))))
        self.offsets = jnp.asarray(np.append(matrix.indptr, self.initial_weights.size))

    def transmit(self, rates: jax.Array, weights: jax.Array | None = None) -> jax.Array:
        """Return the drive of each target. `weights`, of shape (1,), replaces every weight."""
        data = self.weights.value if weights is None else weights
        return brainevent.binary_csrmv(
            data,
            self.targets.value,
            self.offsets,
            jnp.pad(rates, (0, 1)),
            shape=self.shape,
            transpose=True,
            weighted=True,
        )

    def transmit_batch(self, rates: jax.Array) -> jax.Array:
        """Return the drives, with shape (step, target), for `rates` with shape (step, source)."""
        chunks, chunk_count = list_true_indices(rates.max(axis=0) > 0, CHUNK_ROW_COUNT)
        weights, targets = self.weights.value, self.targets.value

        def add_chunk(chunk: jax.Array, drives: jax.Array) -> jax.Array:
            sources = chunks[chunk]
            dense_rows = brainevent.csr_slice_rows(weights, targets, self.offsets, sources, shape=self.shape)
            return drives + rates.take(sources, axis=1, fill_value=0) @ dense_rows

        return jax.lax.fori_loop(0, chunk_count, add_chunk, jnp.zeros((len(rates), self.shape[1])))

    def add_outer(
        self, pre: jax.Array, post: jax.Array, min_weight: float | None = None, max_weight: float | None = None
    ) -> None:
        """Add pre[j] * post[i] to each weight of the sources j with pre[j] > 0, and clip those weights."""
        sources, source_count = list_true_indices(pre > 0)
        targets, length = self.targets.value, self.max_row_length

        def update_row(index: jax.Array, weights: jax.Array) -> jax.Array:
            source = sources[index, 0]
            start, end = self.offsets[source], self.offsets[source + 1]
            row, row_targets = (jax.lax.dynamic_slice(array, [start], [length]) for array in (weights, targets))
            factors = post.at[row_targets].get(mode="promise_in_bounds", wrap_negative_indices=False)
            updated_row = jnp.clip(row + pre[source] * factors, min_weight, max_weight)
            return jax.lax.dynamic_update_slice(
                weights, jnp.where(jnp.arange(length) < end - start, updated_row, row), [start]
            )

        self.weights.value = jax.lax.fori_loop(0, source_count, update_row, self.weights.value)

    def compute_weight_changes(self, sampled_targets: Array) -> Array:
        is_sampled = np.isin(self.targets.value[: -self.max_row_length], sampled_targets)
        changes: Array = (np.asarray(self.weights.value) - self.initial_weights)[: -self.max_row_length][is_sampled]
        return changes


class Network(bp.DynamicalSystem):
    """`update` advances by `block_steps` steps, and returns the output rates at the first of them."""

    output_name = "ca1"
    block_steps: int

    def __init__(self, arguments: PeerArguments) -> None:
        super().__init__()
        self.reference, self.is_batched = arguments.reference, arguments.form == "batched"
        self.rng = np.random.default_rng(1)

    def compute_weight_changes(self) -> dict[str, Array]:
        """Return the changes for the sampled targets of each plastic projection."""
        raise NotImplementedError

    def run_simulation(self, stepping_timer: Stopwatch) -> Array:
        """Return the sampled rates. The whole run is one call, which an untimed warm-up compiles."""
        reference = self.reference
        block_count = reference.sample_interval_steps // self.block_steps
        positions = jnp.asarray(reference.positions[: reference.step_count]).reshape(
            -1, block_count, self.block_steps, 2
        )
        samples = bm.Variable(jnp.zeros((len(positions), reference.populations[self.output_name]["size"])))

        @bm.jit
        def run_intervals(positions: jax.Array, interval_count: int) -> None:
            def run_interval(index: jax.Array) -> tuple[jax.Array]:
                samples.value = samples.value.at[index].set(bm.for_loop(self.update, positions[index])[0])
                return (index + 1,)

            bm.while_loop(run_interval, lambda index: index < interval_count, (0,))

        initial_values = [(variable, variable.value) for variable in self.vars().values()]
        run_intervals(positions, 1)
        jax.block_until_ready(samples.value)
        for variable, value in initial_values:
            variable.value = value
        with stepping_timer.time_block():
            run_intervals(positions, len(positions))
            return np.asarray(samples.value)


def run_benchmark(create_model: Callable[[PeerArguments], Network], arguments: PeerArguments) -> None:
    build_timer, stepping_timer = Stopwatch(), Stopwatch()
    with build_timer.time_block():
        model = create_model(arguments)
    rates = model.run_simulation(stepping_timer)
    statistics = compute_statistics({model.output_name: rates}, model.compute_weight_changes())
    print_result(stepping_timer.elapsed_times, build_timer, statistics)

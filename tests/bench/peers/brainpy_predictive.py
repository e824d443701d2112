"""The predictive workload in BrainPy. A block is a tick and the steps up to the next tick.

The temporoammonic (TA) weights U are stored by target, and only the rows of the cells with an open gate are visited.
"""

import brainpy.math as bm
import jax
import jax.numpy as jnp
import numpy as np

from peers.brainpy_network import Network, Projection, list_true_indices, run_benchmark
from peers.predictive_rule import TRACE_CUTOFF, PredictiveRule, draw_schaffer_synapses
from peers.reference import Array, PeerArguments, draw_afferents, parse_arguments

CHUNK_TUFT_COUNT = 64  # tufts per array operation


class PredictiveNetwork(Network):
    def __init__(self, arguments: PeerArguments) -> None:
        super().__init__(arguments)
        reference = self.reference
        self.rule = PredictiveRule.from_reference(reference)
        self.block_steps, self.leak = self.rule.steps_per_tick, reference.compute_leak("ca1")
        self.compute_place_rates = reference.make_rate_function("ca3", jnp)
        self.compute_grid_rates = reference.make_rate_function("ta", jnp)
        source_count, size = (reference.populations[name]["size"] for name in ("ca3", "ca1"))
        self.schaffer = Projection(*draw_schaffer_synapses(reference, self.rule.teacher_weight, self.rng), source_count)
        self.ta_sources = jnp.asarray(draw_afferents(reference, "temporoammonic", self.rng))
        self.ta_weights = bm.Variable(jnp.zeros(self.ta_sources.shape))
        self.x_old, self.trace, self.teacher_sums = (bm.Variable(jnp.zeros(source_count)) for _ in range(3))
        self.rates, self.tonic_weights, self.plateau_counts = (bm.Variable(jnp.zeros(size)) for _ in range(3))
        self.has_plateau = bm.Variable(jnp.zeros(size, bool))
        self.random_state = bm.random.RandomState(1)

    def _train_tufts(self, is_open: jax.Array, b: jax.Array, position: jax.Array) -> jax.Array:
        """Update U, and return the tufts' drives from before the update. A gated tuft's drive is 0."""
        grid_rates = self.compute_grid_rates(position)
        centred_rates = grid_rates - grid_rates.mean()
        chunks, chunk_count = list_true_indices(is_open, CHUNK_TUFT_COUNT)

        def train_chunk(chunk: jax.Array, state: tuple[jax.Array, ...]) -> tuple[jax.Array, ...]:
            weights, tonic_weights, drives = state
            cells = chunks[chunk]
            h, rows, tonic = centred_rates[self.ta_sources[cells]], weights[cells], tonic_weights[cells]
            a = (rows * h).sum(axis=1) + tonic
            factors = self.rule.eta_u * (b[cells] - a) / ((h * h).sum(axis=1) + 1)
            return (
                weights.at[cells].set(jnp.maximum(rows + factors[:, None] * h, 0), mode="drop"),
                tonic_weights.at[cells].set(jnp.maximum(tonic + factors, 0), mode="drop"),
                drives.at[cells].set(a, mode="drop"),
            )

        state = self.ta_weights.value, self.tonic_weights.value, jnp.zeros_like(b)
        self.ta_weights.value, self.tonic_weights.value, drives = jax.lax.fori_loop(0, chunk_count, train_chunk, state)
        return drives

    def _run_tick(self, b: jax.Array, position: jax.Array) -> None:
        rule, x_old, has_plateau = self.rule, self.x_old.value, self.has_plateau.value
        counts = jnp.maximum(self.plateau_counts.value, 1)
        probabilities = jnp.clip((rule.familiar_after / counts) ** 2, rule.familiar_factor, 1)
        is_sampled = bm.as_jax(self.random_state.uniform(size=b.shape)) < probabilities
        a = self._train_tufts((b > rule.threshold) & (is_sampled | has_plateau), b, position)

        teacher_sums = jnp.resize(self.teacher_sums.value, b.shape)
        delta = teacher_sums + rule.gamma**rule.steps_per_tick * a - self.schaffer.transmit(x_old)
        eps = self.reference.projections["schaffer"]["afferents"] * jnp.mean(x_old**2)
        norm = eps + self.schaffer.transmit(x_old**2, weights=jnp.ones(1))
        anneal = jnp.clip(rule.anneal_after / counts, rule.anneal_floor, 1)
        eligibility = x_old + self.trace.value
        factors = jnp.where(has_plateau & (norm > 0), rule.eta_w * anneal * delta / norm, 0)
        self.schaffer.add_outer(eligibility, factors, min_weight=0)

        decayed_trace = rule.trace_decay * eligibility
        self.trace.value = jnp.where(decayed_trace > TRACE_CUTOFF, decayed_trace, 0)
        self.has_plateau.value = is_sampled & (a > rule.threshold)
        self.plateau_counts.value += self.has_plateau.value

    def _integrate(self, b: jax.Array) -> None:
        self.rates.value += self.leak * (b - self.rates.value)

    def update(self, positions: jax.Array) -> jax.Array:
        x = self.compute_place_rates(positions)
        b = self.schaffer.transmit(x[0])
        self._integrate(b)
        tick_rates = self.rates.value
        self._run_tick(b, positions[0])
        self.x_old.value, self.teacher_sums.value = x[0], jnp.asarray(self.rule.compute_discounts()) @ x
        if self.is_batched:
            bm.for_loop(self._integrate, self.schaffer.transmit_batch(x[1:]))
        else:
            bm.for_loop(lambda rates: self._integrate(self.schaffer.transmit(rates)), x[1:])
        return tick_rates

    def compute_weight_changes(self) -> dict[str, Array]:
        return {
            "schaffer": self.schaffer.compute_weight_changes(self.reference.get_sampled_targets("schaffer")),
            "temporoammonic": np.asarray(self.ta_weights.value)[self.reference.get_sampled_targets("temporoammonic")],
        }


def main() -> None:
    run_benchmark(PredictiveNetwork, parse_arguments(__doc__, "event", "batched"))


if __name__ == "__main__":
    main()

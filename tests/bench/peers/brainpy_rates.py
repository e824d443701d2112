"""The static, every_step, small, recurrent and delayed_recurrent workloads in BrainPy."""

import brainpy.math as bm
import jax
import jax.numpy as jnp
import numpy as np

from peers.brainpy_network import Network, Projection, run_benchmark
from peers.reference import Array, PeerArguments, draw_afferents, parse_arguments

RATE_CUTOFF = 1e-4


class RateNetwork(Network):
    def __init__(self, arguments: PeerArguments) -> None:
        super().__init__(arguments)
        names = [name for name, config in self.reference.projections.items() if config["wiring"]["type"] == "random"]
        self.projections = bm.node_dict({name: self._create_projection(name) for name in names})
        self.leak = self.reference.compute_leak(self.output_name)
        self.rates = bm.Variable(jnp.zeros(self.reference.populations[self.output_name]["size"]))

    def _create_projection(self, name: str) -> Projection:
        config, rows = self.reference.projections[name], draw_afferents(self.reference, name, self.rng)
        min_weight, max_weight = config["weight"]
        weights = self.rng.uniform(min_weight, max_weight, rows.shape)
        return Projection(rows, weights, self.reference.populations[config["from"]]["size"])

    def compute_weight_changes(self) -> dict[str, Array]:
        return {
            name: projection.compute_weight_changes(self.reference.get_sampled_targets(name))
            for name, projection in self.projections.items()
            if self.reference.projections[name]["rule"]["type"] != "fixed"
        }


class FeedforwardNetwork(RateNetwork):
    def __init__(self, arguments: PeerArguments) -> None:
        super().__init__(arguments)
        self.block_steps = self.reference.sample_interval_steps
        self.threshold = float(np.squeeze(self.reference.populations["ca1"]["inhibition"]["value"]))
        self.compute_grid_rates = self.reference.make_rate_function("ta", jnp)

    def _integrate(self, drive: jax.Array) -> jax.Array:
        self.rates.value += self.leak * (jnp.maximum(drive - self.threshold, 0) - self.rates.value)
        return self.rates.value

    def _run_learning_step(self, ta_drive: jax.Array, position: jax.Array) -> jax.Array:
        schaffer, place_rates = self.projections["schaffer"], self.reference.make_rate_function("ca3", jnp)(position)
        schaffer_drive, rule = schaffer.transmit(place_rates), self.reference.projections["schaffer"]["rule"]
        error = place_rates + rule["tuft"] * ta_drive - schaffer_drive
        schaffer.add_outer(place_rates, self.reference.compute_step_eta("schaffer") * error)
        return self._integrate(ta_drive + schaffer_drive)

    def update(self, positions: jax.Array) -> jax.Array:
        ta, grid_rates = self.projections["temporoammonic"], self.compute_grid_rates(positions)
        ta_drives = ta.transmit_batch(grid_rates) if self.is_batched else bm.for_loop(ta.transmit, grid_rates)
        if "schaffer" in self.projections:
            return bm.for_loop(self._run_learning_step, (ta_drives, positions))[0]
        return bm.for_loop(self._integrate, ta_drives)[0]


class RecurrentNetwork(RateNetwork):
    """Each CA3 cell evaluates the formula of its one afferent in the population `cue`. A block has one update."""

    output_name = "ca3"

    def __init__(self, arguments: PeerArguments) -> None:
        super().__init__(arguments)
        self.block_steps = self.reference.get_learning_period("recurrent")
        self.compute_cue_rates = self.reference.make_rate_function("cue", jnp)
        self.delay_steps = self.reference.get_delay_steps("recurrent")
        # Row 0 holds the rates that arrive at the next step.
        self.history = bm.Variable(jnp.zeros((self.delay_steps, self.rates.size)))
        self.pending_drive = bm.Variable(jnp.zeros(self.rates.size))  # of the first step of the next block

    def _run_step(self, position: jax.Array, recurrent_drive: jax.Array) -> None:
        rates = self.rates.value
        inhibition = self.reference.populations["ca3"]["inhibition"]["strength"] * rates.mean()
        steady_rates = jnp.maximum(self.compute_cue_rates(position) + recurrent_drive - inhibition, 0)
        rates += self.leak * (steady_rates - rates)
        self.rates.value = rates = jnp.where(jnp.maximum(rates, steady_rates) < RATE_CUTOFF, 0, rates)
        self.history.value = jnp.concatenate([self.history.value[1:], rates[None]])

    def update(self, positions: jax.Array) -> jax.Array:
        """The batched form requires a delay that divides the block."""
        projection = self.projections["recurrent"]
        self._run_step(positions[0], self.pending_drive.value)
        first_rates = self.rates.value
        projection.add_outer(
            self.history.value[0],
            self.reference.compute_step_eta("recurrent") * first_rates,
            max_weight=self.reference.projections["recurrent"]["rule"]["max_weight"],
        )
        batch_steps = self.delay_steps if self.is_batched else 1
        for first_step in range(1, self.block_steps + 1, batch_steps):
            history = self.history.value
            drives = projection.transmit_batch(history) if self.is_batched else projection.transmit(history[0])[None]
            for position, drive in zip(positions[first_step:], drives, strict=False):
                self._run_step(position, drive)
        self.pending_drive.value = drives[-1]
        return first_rates


def main() -> None:
    arguments = parse_arguments(__doc__, "event", "batched")
    run_benchmark(RecurrentNetwork if "recurrent" in arguments.reference.projections else FeedforwardNetwork, arguments)


if __name__ == "__main__":
    main()

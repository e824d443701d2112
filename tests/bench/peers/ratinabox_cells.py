"""The boundary, spatial and successor workloads in RatInABox.

The stepwise form is the conventional one: the agent moves, and each layer updates. The batched form reads the path and
evaluates many positions in one call. It also replaces the dense successor layer by numpy on the active rows.

The successor rule is Ammon's, at every step: the error is (1 - gamma) x_old + gamma W x - W x_old, the update is
divided by eps + |x_old|^2, and weights are clipped at 0. RatInABox tunes boundary cells to direction by a von Mises
curve, where Ammon has a Gaussian of the same width.
"""

import math

import numpy as np
from ratinabox.Agent import Agent
from ratinabox.contribs.ValueNeuron import ValueNeuron
from ratinabox.Environment import Environment
from ratinabox.Neurons import BoundaryVectorCells, GridCells, Neurons, PlaceCells

from peers.reference import (
    Array,
    Reference,
    Stopwatch,
    compute_statistics,
    parse_arguments,
    print_result,
)

TEACHER_WEIGHT = 0.25
BATCH_SIZE = 25  # positions per call; a larger batch exceeds the CPU cache


def make_layer(agent: Agent, reference: Reference, name: str) -> Neurons:
    """Return a layer with the cells of Ammon's population `name`."""
    config = reference.populations[name]
    parameters = {"n": config["size"], "save_history": False}
    if config["type"] == "boundary":
        distance = reference[f"{name}_distance"]
        width = config["radial_width"] * (1 + distance / config["doubling"])
        tuning = distance, reference[f"{name}_direction"], width, np.full_like(width, config["angular_width"])
        parameters |= {"cell_arrangement": lambda **_: tuning, "dtheta": 360 / config["rays"]}
        return BoundaryVectorCells(agent, parameters)
    centres = reference.get_centres(name).T
    if config["type"] == "place":
        parameters |= {"description": "gaussian_threshold", "widths": config["width"], "wall_geometry": "euclidean"}
        return PlaceCells(agent, parameters | {"place_cell_centres": centres})
    wavelength = reference[f"{name}_spacing"] * math.sqrt(3) / 2
    parameters |= {
        "gridscale": wavelength,
        "orientation": reference[f"{name}_orientation"] + math.pi / 6,
        "phase_offset": 2 * math.pi * centres / wavelength[:, None],
    }
    return GridCells(agent, parameters)


class SuccessorLayer:
    """Updates only the active rows of a source-major weight matrix."""

    def __init__(self, reference: Reference) -> None:
        rule, size = reference.projections["schaffer"]["rule"], reference.populations["ca1"]["size"]
        self.dt, self.eta, self.eps = reference.dt, rule["eta"], rule["eps"]
        self.gamma = math.exp(-reference.dt / rule["horizon"])
        self.initial_weights: Array = TEACHER_WEIGHT * np.eye(size, dtype=np.float32)
        self.weights = self.initial_weights.copy()
        self.previous_rates: Array = np.zeros(size, np.float32)

    def run_step(self, rates: Array) -> Array:
        """Update the weights for the input `rates`, and return the output rates."""
        rates = rates.astype(np.float32)
        active_indices = np.flatnonzero(rates + self.previous_rates)
        rows, x_old = self.weights[active_indices], self.previous_rates[active_indices]
        output_rates: Array = rates[active_indices] @ rows
        error = (1 - self.gamma) * self.previous_rates + self.gamma * output_rates - x_old @ rows
        rows += np.outer(self.eta / (self.eps + x_old @ x_old) * x_old, error)
        self.weights[active_indices] = np.maximum(rows, 0, out=rows)
        self.previous_rates = rates
        return output_rates


class DenseSuccessorLayer(SuccessorLayer):
    """Uses RatInABox's TD layer, with its trace and derivative set so that the rule is the same."""

    def __init__(self, reference: Reference, agent: Agent, input_layer: Neurons) -> None:
        super().__init__(reference)
        parameters = {
            "tau": self.dt / (1 - self.gamma),
            "eta": self.eta / self.dt,
            "L2": 0,
            "n": input_layer.n,
            "input_layers": [input_layer],
            "activation_function": {"activation": "linear"},
            "save_history": False,
        }
        self.layer = ValueNeuron(agent, parameters)
        self.synapses = self.layer.inputs[input_layer.name]
        self.synapses["w"] = self.initial_weights.astype(float)
        self.weights = self.synapses["w"].T

    def run_step(self, rates: Array) -> Array:
        layer, x_old, active_indices = self.layer, self.previous_rates, np.flatnonzero(self.previous_rates)
        layer.update()
        layer.firingrate_deriv = (layer.firingrate - x_old[active_indices] @ self.weights[active_indices]) / self.dt
        self.synapses["eligibility_trace"] = self.dt * x_old / (self.eps + x_old @ x_old)
        layer.update_weights(x_old / layer.tau)
        self.weights[active_indices] = np.maximum(self.weights[active_indices], 0)
        self.previous_rates = rates
        return np.asarray(layer.firingrate)


def main() -> None:
    arguments = parse_arguments(__doc__, "batched", "stepwise")
    reference, is_batched = arguments.reference, arguments.form == "batched"
    build_timer, stepping_timer = Stopwatch(), Stopwatch()
    with build_timer.time_block():
        arena = Environment({"scale": reference.arena["width"]})
        for wall in reference.arena["walls"]:
            arena.add_wall(np.reshape(wall, (2, 2)))
        agent = Agent(arena, {"dt": reference.dt, "save_history": False})
        input_names = [name for name, config in reference.populations.items() if config["type"] != "pyramidal"]
        layers = {name: make_layer(agent, reference, name) for name in input_names}
        successor = None
        if reference.projections:
            successor = (
                SuccessorLayer(reference) if is_batched else DenseSuccessorLayer(reference, agent, layers["ca3"])
            )

    batch_size = BATCH_SIZE if is_batched else 1
    samples: dict[str, list[Array]] = {name: [] for name in (["ca1"] if successor else layers)}
    with stepping_timer.time_block():
        for first_step in range(0, reference.step_count, batch_size):
            positions = reference.positions[first_step : first_step + batch_size]
            if is_batched:
                rates = {name: layer.get_state(None, pos=positions).T for name, layer in layers.items()}
            else:
                agent.update()  # called only for its cost, because Ammon's step includes the motion
                agent.pos = positions[0]
                for layer in layers.values():
                    layer.update()
                rates = {name: [layer.firingrate] for name, layer in layers.items()}
            if successor:
                rates = {"ca1": [successor.run_step(row) for row in rates["ca3"]]}
            for name in samples if first_step % reference.sample_interval_steps == 0 else ():
                samples[name].append(rates[name][0].copy())
    weight_changes = {}
    if successor:
        targets = reference.get_sampled_targets("schaffer")
        weight_changes["schaffer"] = (successor.weights - successor.initial_weights)[:, targets]
    print_result(stepping_timer.elapsed_times, build_timer, compute_statistics(samples, weight_changes))


if __name__ == "__main__":
    main()

"""The static, every_step, small, recurrent and delayed_recurrent workloads in ANNarchy.

ANNarchy transmits the rates of its previous step, so input cells are kept one position ahead. An event synapse applies
the previous step's update just before it transmits. An axonal delay is a shift register in the source cell.
"""

import ANNarchy as ann
import numpy as np

from peers.annarchy_network import FIXED_POINT_SCALE, Network, Parameters, get_weights
from peers.reference import (
    Array,
    PeerArguments,
    Stopwatch,
    compute_statistics,
    parse_arguments,
    print_result,
)

POSITION_PARAMETERS = {"px": 0.0, "py": 0.0}
# ANNarchy translates small literals into invalid C++, so they are parameters.
SCALE_PARAMETERS = {"inverse_scale": 1 / FIXED_POINT_SCALE}


class Model(Network):
    def __init__(self, arguments: PeerArguments) -> None:
        super().__init__(arguments)
        self.input_populations: list[ann.Population] = []
        self.plastic_projections: dict[str, ann.Projection] = {}
        self.learning_period = 1
        self.output_name = "ca3" if "recurrent" in self.reference.projections else "ca1"
        self.output_population = self._build_recurrent() if self.output_name == "ca3" else self._build_feedforward()
        self.compile_network()

    def _create_source(
        self, size: int, parameters: Parameters, equations: list[str], transmitted_age: int, learned_age: int
    ) -> ann.Population:
        """Create a presynaptic population. `equations` must set the rate x, and xN is its value N steps earlier.

        Its synapses transmit xN with N = `transmitted_age`, and learn from N = `learned_age`, which is no smaller.
        """
        value_type, scale = ("int", FIXED_POINT_SCALE) if self.is_event_driven else ("float", 1.0)
        history = [ann.Variable(f"x{age} = x{age - 1}", type=value_type) for age in range(learned_age, 0, -1)]
        all_equations = [*history, *equations, ann.Variable(f"x0 = x * {scale}", type=value_type)]
        if not self.is_event_driven:
            return self.create_population(size, parameters, [*all_equations, f"r = x{transmitted_age}"])
        read_rates = " + ".join(f"x{age}" for age in sorted({transmitted_age, learned_age}))
        return self.create_population(size, parameters, all_equations, spike_condition=f"{read_rates} > 0")

    def _create_input_cells(
        self, name: str, rate_formula: str, parameters: Parameters, *, has_plastic_synapses: bool
    ) -> ann.Population:
        population = self._create_source(
            self.reference.populations[name]["size"],
            {**parameters, **POSITION_PARAMETERS},
            [f"x = pos({rate_formula})"],
            transmitted_age=0,
            learned_age=int(has_plastic_synapses),
        )
        self.input_populations.append(population)
        return population

    def _format_drive(self, target: str) -> str:
        return f"(inverse_scale * g_{target})" if self.is_event_driven else f"sum({target})"

    def _make_synapse(self, rule: str | None = None, rate: str = "pre.x0") -> ann.Synapse | None:
        """`rule` is the expression for the new weight, and `rate` that for the rate of an event."""
        if not self.is_event_driven:
            return ann.Synapse(equations=[f"w = {rule}"]) if rule else None
        if not rule:
            return ann.Synapse(pre_spike=f"g_target += w * {rate}")
        # ANNarchy transmits before it updates, regardless of the order of the statements.
        if self.learning_period == 1:
            return ann.Synapse(pre_spike=f"g_target += ({rule}) * {rate}\nw = {rule}")
        # The compiler moves the test of `learns` out of the loop over synapses.
        return ann.Synapse(
            parameters={"learns": ann.Parameter(0, locality="global", type="int")},
            pre_spike=f"g_target += ite(learns > 0, {rule}, w) * {rate}\nw = {rule}",
        )

    def _add_projection(
        self, name: str, pre: ann.Population, post: ann.Population, rule: str | None = None, rate: str = "pre.x0"
    ) -> None:
        config = self.reference.projections[name]
        projection = self.network.connect(pre, post, name, self._make_synapse(rule, rate))
        projection.fixed_number_pre(
            config["afferents"],
            weights=ann.Uniform(*config["weight"]),
            allow_self_connections=pre is not post,
            storage_format="csr",
            storage_order=self.storage_order,
        )
        if rule:
            self.plastic_projections[name] = projection

    def _compute_eta(self, projection_name: str) -> float:
        eta = self.reference.compute_step_eta(projection_name)
        return eta / FIXED_POINT_SCALE if self.is_event_driven else eta

    def _build_feedforward(self) -> ann.Population:
        reference = self.reference
        config, schaffer_config = reference.populations["ca1"], reference.projections.get("schaffer")
        threshold = float(np.squeeze(config["inhibition"]["value"]))
        parameters = SCALE_PARAMETERS | {"leak": reference.compute_leak("ca1"), "theta": threshold}
        drive, learning_equations = self._format_drive("temporoammonic"), []
        if schaffer_config:
            parameters |= {"eta": self._compute_eta("schaffer"), "tuft_gain": schaffer_config["rule"]["tuft"]}
            teacher_drive, schaffer_drive = self._format_drive("teacher"), self._format_drive("schaffer")
            learning_equations = [f"w_factor = eta * ({teacher_drive} + tuft_gain * {drive} - {schaffer_drive})"]
            drive += f" + {schaffer_drive}"
        equations = [f"x += leak * (pos({drive} - theta) - x)", *learning_equations]
        ca1 = self.create_population(config["size"], parameters, equations, spike_condition="leak < 0")  # always false
        ta = self._create_input_cells("ta", *reference.make_grid_formula("ta"), has_plastic_synapses=False)
        self._add_projection("temporoammonic", ta, ca1)
        if schaffer_config:
            ca3 = self._create_input_cells("ca3", *reference.make_place_formula("ca3"), has_plastic_synapses=True)
            self._add_projection("schaffer", ca3, ca1, "w + post.w_factor * pre.x1")
            self.network.connect(ca3, ca1, "teacher", self._make_synapse()).one_to_one(1.0)
        return ca1

    def _build_recurrent(self) -> ann.Population:
        """Each CA3 cell evaluates the formula of its one afferent in the population `cue`."""
        reference = self.reference
        config, (cue_formula, cue_parameters) = reference.populations["ca3"], reference.make_place_formula("cue")
        parameters: Parameters = {
            **cue_parameters,
            **POSITION_PARAMETERS,
            **SCALE_PARAMETERS,
            "leak": reference.compute_leak("ca3"),
            "eta": self._compute_eta("recurrent"),
            "rate_cutoff": 1e-4,
        }
        inhibition = f"{float(config['inhibition']['strength'])} * mean(x)"
        equations = [
            f"x_steady = pos({cue_formula} + {self._format_drive('recurrent')} - {inhibition})",
            "x_next = x + leak * (x_steady - x)",
            "x = ite((x_next < rate_cutoff) and (x_steady < rate_cutoff), 0.0, x_next)",
            "w_factor = eta * x",
        ]
        self.learning_period = reference.get_learning_period("recurrent")
        age = reference.get_delay_steps("recurrent") - 1  # ANNarchy adds one step
        ca3 = self._create_source(config["size"], parameters, equations, transmitted_age=age, learned_age=age)
        self.network.constant("max_weight", reference.projections["recurrent"]["rule"]["max_weight"])
        weight = f"w + post.w_factor * pre.x{age}"
        self._add_projection("recurrent", ca3, ca3, f"ite({weight} < max_weight, {weight}, max_weight)", f"pre.x{age}")
        return ca3

    def run_simulation(self, stepping_timer: Stopwatch) -> list[Array]:
        """Return the sampled rates."""
        # Using the generated objects directly avoids the Python wrappers' checks at every step.
        run_step, output = self.network.instance.step, self.output_population.cyInstance
        spatial_instances = [population.cyInstance for population in self.input_populations or [self.output_population]]
        positions = self.reference.positions.tolist()
        period = self.learning_period
        periodic_instances = [projection.cyInstance for projection in self.plastic_projections.values() if period > 1]

        def run_steps(first_step: int, end_step: int) -> None:
            for step, (x, y) in enumerate(positions[first_step:end_step], first_step):
                for instance in spatial_instances:
                    instance.px, instance.py = x, y
                for instance in periodic_instances:
                    learns = (step - self.is_event_driven) % period == 0
                    instance._plasticity = instance._update = learns
                    if self.is_event_driven:
                        instance.set_global_attribute_int("learns", learns)
                run_step()

        if self.input_populations:
            output.activate(False)
            run_steps(0, 1)
            del positions[0]
            output.activate(True)
        rates, sample_interval = [], self.reference.sample_interval_steps
        for sample_step in range(0, self.reference.step_count, sample_interval):
            with stepping_timer.time_block():
                run_steps(sample_step, sample_step + 1)
            rates.append(self.output_population.x)
            with stepping_timer.time_block():
                run_steps(sample_step + 1, sample_step + sample_interval)
        return rates

    def get_sampled_weights(self) -> dict[str, Array]:
        return {
            name: get_weights(projection, self.reference.get_sampled_targets(name))
            for name, projection in self.plastic_projections.items()
        }


def main() -> None:
    arguments = parse_arguments(__doc__, "event", "rate")
    build_timer, stepping_timer = Stopwatch(), Stopwatch()
    with build_timer.time_block():
        model = Model(arguments)
    initial_weights = model.get_sampled_weights()
    rates = model.run_simulation(stepping_timer)
    weight_changes = {name: weights - initial_weights[name] for name, weights in model.get_sampled_weights().items()}
    statistics = compute_statistics({model.output_name: rates}, weight_changes)
    print_result(stepping_timer.elapsed_times, build_timer, statistics)


if __name__ == "__main__":
    main()

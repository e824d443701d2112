"""The predictive workload in ANNarchy, on one thread.

An animal forages in a square box. CA3 place cells drive CA1 through Schaffer weights W, which learn a successor
representation by a plateau-gated TD rule with an eligibility trace. Grid cells supply the next-state term through
temporoammonic (TA) weights U.

In both forms the grid cells, the TA pathway and learning run only at ticks. In the event form a tuft spikes when its
gate is open, so the TA synapses of the other cells are neither read nor updated.

ANNarchy transmits the rates of its previous step. CA3 is therefore kept one position ahead, and a tick takes four extra
ANNarchy steps during which simulated time does not advance. The model itself has no delay.
"""

import ANNarchy as ann
import numpy as np

from peers.annarchy_network import FIXED_POINT_SCALE, Network, connect_rows, get_weights
from peers.predictive_rule import TRACE_CUTOFF, PredictiveRule, draw_schaffer_synapses
from peers.reference import (
    Array,
    PeerArguments,
    Stopwatch,
    compute_statistics,
    draw_afferents,
    parse_arguments,
    print_result,
)

OUTSIDE_ARENA = [-1.0, -1.0]  # m; every place cell is silent here
TA_SUMS = "ta", "hnorm"  # U h and |h|^2, per tuft


class Model(Network):
    """The compiled network. A CA1 cell is a soma, updated at every step, and a tuft, updated at ticks, that learns."""

    def __init__(self, arguments: PeerArguments) -> None:
        super().__init__(arguments)
        self.rule = PredictiveRule.from_reference(self.reference)
        self.ca3 = self._create_place_cells()
        self.grid = self._create_grid_cells()
        self.soma = self._create_somata(self.reference.populations["ca1"]["size"])
        self.tuft = self._create_tufts(self.soma.size)
        self.initial_weights: dict[str, Array] = {}
        self.schaffer, self.schaffer_norm = self._connect_schaffer_pathway()
        self.ta = self._connect_ta_pathway()
        self._connect_one_to_one(self.soma, self.tuft, "soma", "pre.b")
        self.feedback = self._connect_one_to_one(self.tuft, self.soma, "factor", "pre.w_factor")
        self.compile_network()

    def _create_place_cells(self) -> ann.Population:
        """While `emits_trace` is 1, x is the eligibility instead of the rate."""
        rate_formula, parameters = self.reference.make_place_formula("ca3")
        decayed_trace = f"{self.rule.trace_decay} * x"
        return self.create_population(
            self.reference.populations["ca3"]["size"],
            {**parameters, "px": 0.0, "py": 0.0, "decay": 1.0, "discount": 0.0, "emits_trace": 0.0},
            [
                # The discounted sum C depends only on the teacher, so CA3 accumulates it.
                "c_previous = c",
                "c = decay * c + discount * x",
                f"x = pos({rate_formula}) + emits_trace * trace",
                f"trace += emits_trace * (ite({decayed_trace} > {TRACE_CUTOFF}, {decayed_trace}, 0.0) - trace)",
                "x2 = x * x",
                ann.Variable(f"x_fixed = x * {FIXED_POINT_SCALE}", type="int"),
            ],
            spike_condition="x > 0.0",
        )

    def _create_grid_cells(self) -> ann.Population:
        rate_formula, parameters = self.reference.make_grid_formula("ta")
        # mean(g) is that of the previous step, so h needs two steps at one position.
        equations = [f"g = pos({rate_formula})", "h = g - mean(g)", "h2 = h * h"]
        size = self.reference.populations["ta"]["size"]
        return self.create_population(size, {**parameters, "px": 0.0, "py": 0.0}, equations, spike_condition="g < 0.0")

    def _create_somata(self, size: int) -> ann.Population:
        equations = [
            f"b = g_ca3 / {FIXED_POINT_SCALE}" if self.is_event_driven else "b = sum(ca3)",
            "rate += leak * (b - rate)",
            f"w_factor = {self.format_input('factor')}",
        ]
        return self.create_population(size, {"leak": 0.0}, equations, spike_condition="leak < 0.0")  # always false

    def _create_tufts(self, size: int) -> ann.Population:
        """A tuft takes two steps per tick: with `learns` = 0 it sets its gate, and with 1 it computes the errors."""
        rule = self.rule
        soma, teacher, xnorm = map(self.format_input, ("soma", "teacher", "xnorm"))  # b, or W x_old; C; eps + |x_old|^2
        # ANNarchy would translate small literals into invalid C++, so they are parameters.
        parameters: dict[str, Array | float] = {"learns": 0.0, "theta": rule.threshold, "min_anneal": rule.anneal_floor}
        ta, hnorm = (name if self.is_event_driven else f"sum({name})" for name in TA_SUMS)
        if self.is_event_driven:
            parameters |= {name: np.zeros(size) for name in TA_SUMS}
        equations = [
            "count = ite(plateau_count > 1.0, plateau_count, 1.0)",
            f"probability = clip({rule.familiar_after**2} / (count * count), {rule.familiar_factor}, 1.0)",
            "random_value = Uniform(0.0, 1.0)",
            "is_sampled = ite(learns > 0.0, is_sampled, ite(random_value < probability, 1.0, 0.0))",
            f"b = ite(learns > 0.0, b, {soma})",
            "is_open = ite((b > theta) and (is_sampled + plateau > 0.0), 1.0, 0.0)",
            f"a = is_open * ({ta} + u0)",  # u0 is the weight of the constant afferent
            f"u_factor = learns * is_open * {rule.eta_u} * (b - a) / ({hnorm} + 1.0)",
            "u0 = pos(u0 + u_factor)",
            f"delta = {teacher} + {rule.gamma**rule.steps_per_tick} * a - {soma}",
            f"anneal = clip({rule.anneal_after} / count, min_anneal, 1.0)",
            f"w_factor = ite({xnorm} > 0.0, {rule.eta_w} * anneal * plateau * delta / {xnorm}, 0.0)",
            "plateau = ite(learns > 0.0, ite(a > theta, is_sampled, 0.0), plateau)",
            "plateau_count += learns * plateau",
        ]
        return self.create_population(size, parameters, equations, spike_condition="is_open > 0.0")

    def _connect_one_to_one(
        self, pre: ann.Population, post: ann.Population, target: str, expression: str
    ) -> ann.Projection:
        """Add `expression`, evaluated for cell i mod pre.size, to the input `target` of cell i."""
        projection = self.network.connect(pre, post, target, ann.Synapse(psp=expression))
        connect_rows(projection, np.arange(post.size)[:, None] % pre.size, 1.0)
        return projection

    def _connect_schaffer_pathway(self) -> tuple[ann.Projection, ann.Projection]:
        """Return the plastic projection, and the one that sums x^2 over the same afferents."""
        rows, weights = draw_schaffer_synapses(self.reference, self.rule.teacher_weight, self.rng)
        self.initial_weights["schaffer"] = weights
        update = "w = pos(w + post.w_factor * pre.x)"
        if self.is_event_driven:
            plastic_synapse = ann.Synapse(pre_spike=f"g_target += w * pre.x_fixed\n{update}")
            norm_synapse = ann.Synapse(pre_spike="g_target += pre.x2")
        else:
            plastic_synapse = ann.Synapse(psp="w * pre.x", equations=[update])
            norm_synapse = ann.Synapse(psp="pre.x2")
        schaffer = self.network.connect(self.ca3, self.soma, "ca3", plastic_synapse)
        connect_rows(schaffer, rows, weights, self.storage_order)
        norm = self.network.connect(self.ca3, self.tuft, "xnorm", norm_synapse)
        connect_rows(norm, rows, 1.0, self.storage_order)
        self._connect_one_to_one(self.ca3, self.tuft, "xnorm", f"{float(rows.shape[1])} * mean(pre.x2)")  # eps
        self._connect_one_to_one(self.ca3, self.tuft, "teacher", "pre.c_previous")
        return schaffer, norm

    def _connect_ta_pathway(self) -> ann.Projection:
        rows = draw_afferents(self.reference, "temporoammonic", self.rng)
        weights = self.initial_weights["temporoammonic"] = np.zeros(rows.shape, np.float32)
        update = "w = pos(w + post.u_factor * pre.h)"
        if self.is_event_driven:
            # The equations never run. They declare the sums, which ANNarchy compiles only beside a local equation.
            plastic_synapse = ann.Synapse(
                equations=[*(ann.Variable(f"{name} = 0.0", locality="semiglobal") for name in TA_SUMS), "w = w"],
                pre_spike="g_target += w",
                post_spike=f"ta += w * pre.h\nhnorm += pre.h2\n{update}",
            )
        else:
            plastic_synapse = ann.Synapse(psp="w * pre.h", equations=[update])
            connect_rows(self.network.connect(self.grid, self.tuft, "hnorm", ann.Synapse(psp="pre.h2")), rows, 1.0)
        ta = self.network.connect(self.grid, self.tuft, "ta", plastic_synapse)
        connect_rows(ta, rows, weights, self.storage_order)
        return ta

    def run_simulation(self, stepping_timer: Stopwatch) -> list[Array]:
        """Return the sampled CA1 rates."""
        # Using the generated objects directly avoids the Python wrappers' checks at every step.
        run_step = self.network.instance.step
        ca3, grid, soma, tuft = (population.cyInstance for population in (self.ca3, self.grid, self.soma, self.tuft))
        schaffer, schaffer_norm, ta, feedback = (
            projection.cyInstance for projection in (self.schaffer, self.schaffer_norm, self.ta, self.feedback)
        )
        step_count, positions = self.reference.step_count, self.reference.positions.tolist()
        steps_per_tick, discounts = self.rule.steps_per_tick, self.rule.compute_discounts()
        leak = self.reference.compute_leak("ca1")
        ta_sums, zeros = TA_SUMS if self.is_event_driven else (), [0.0] * self.tuft.size
        rates = []

        grid.activate(False)
        tuft.activate(False)
        schaffer._plasticity = schaffer._update = feedback._transmission = False
        ta._update = not self.is_event_driven
        ca3.px, ca3.py = positions[0]
        run_step()
        for tick_step in range(0, step_count, steps_per_tick):
            with stepping_timer.time_block():
                # The model's regular step computes b and the rate. CA3 resets C and recomputes x_old.
                grid.activate(True)
                grid.px, grid.py = positions[tick_step]
                ca3.px, ca3.py = positions[tick_step - steps_per_tick] if tick_step else OUTSIDE_ARENA
                ca3.decay, ca3.discount, soma.leak = 0.0, discounts[0], leak
                run_step()
            if tick_step % self.reference.sample_interval_steps == 0:
                rates.append(self.soma.rate)
            with stepping_timer.time_block():
                # Compute W x_old, h and the gates. The event form then sums the TA input of the open tufts.
                ca3.activate(False)
                tuft.activate(True)
                soma.leak, tuft.learns = 0.0, 0.0
                schaffer_norm._transmission = ta._plasticity = False
                for name in ta_sums:
                    ta.set_semiglobal_attribute_all_float(name, zeros)
                run_step()
                for name in ta_sums:
                    setattr(tuft, name, ta.get_semiglobal_attribute_all_float(name))

                # Compute both errors, the update of U, the next plateau and the eligibility.
                grid.activate(False)
                soma.activate(False)
                ca3.activate(True)
                ca3.decay, ca3.discount, ca3.emits_trace, tuft.learns = 1.0, 0.0, 1.0, 1.0
                schaffer_norm._transmission = ta._plasticity = True
                run_step()

                # Transmit the TD error to the soma. Rate synapses are updated after the neurons, so W changes here.
                ca3.activate(False)
                tuft.activate(False)
                soma.activate(True)
                feedback._transmission = True
                schaffer._transmission = schaffer._plasticity = schaffer._update = not self.is_event_driven
                run_step()

                # Advance CA3. Event synapses are updated before the neurons, so they still read the eligibility here.
                ca3.activate(True)
                ca3.px, ca3.py = positions[tick_step + 1]
                ca3.emits_trace = 0.0
                schaffer._transmission = schaffer._plasticity = self.is_event_driven
                schaffer._update = feedback._transmission = False
                run_step()

                schaffer._transmission, schaffer._plasticity = True, False
                soma.leak = leak
                for step in range(tick_step + 1, min(tick_step + steps_per_tick, step_count)):
                    ca3.px, ca3.py = positions[step + 1]
                    ca3.discount = discounts[step - tick_step]
                    run_step()
        return rates

    def compute_weight_changes(self) -> dict[str, Array]:
        """Return the changes for the sampled targets, excluding the constant afferent of the tuft."""
        weight_changes = {}
        for name, projection in {"schaffer": self.schaffer, "temporoammonic": self.ta}.items():
            targets = self.reference.get_sampled_targets(name)
            weight_changes[name] = get_weights(projection, targets) - self.initial_weights[name][targets]
        return weight_changes


def main() -> None:
    arguments = parse_arguments(__doc__, "event", "rate")
    build_timer, stepping_timer = Stopwatch(), Stopwatch()
    with build_timer.time_block():
        model = Model(arguments)
    rates = model.run_simulation(stepping_timer)
    statistics = compute_statistics({"ca1": rates}, model.compute_weight_changes())
    print_result(stepping_timer.elapsed_times, build_timer, statistics)


if __name__ == "__main__":
    main()

"""The static, every_step, small, recurrent and delayed_recurrent workloads in Brian2, as a standalone program.

In the event form a cell emits an event whenever a rate that its synapses read is positive, so inactive inputs cost
nothing. The summed form, which is Brian's conventional one for rates, visits every synapse. In both, a synapse applies
the previous step's update just before it is read, and an axonal delay is a shift register in the source cell. It
compiles into the working directory.
"""

from itertools import pairwise
from pathlib import Path

import brian2
import numpy as np
from scipy.sparse import csr_matrix

from peers.reference import (
    Array,
    Reference,
    Stopwatch,
    compute_statistics,
    draw_afferents,
    parse_arguments,
    print_result,
)

POSITION_STATEMENTS = "px = path_x(t)\npy = path_y(t)\n"
TIMESTAMPS_PATH = Path("timestamps.txt").resolve()
WRITE_TIMESTAMP_CODE = """
std::ofstream("timestamps.txt", std::ios::app) << std::fixed << double(std::clock()) / CLOCKS_PER_SEC << " "
  << std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count() << "\\n";
"""


class Model:
    """A step updates the input cells, the thresholds, the synapses and the integrating cells, in that order."""

    def __init__(self, reference: Reference, form: str) -> None:
        self.reference, self.is_event_driven = reference, form == "event"
        self.network = brian2.Network()
        self.rng = np.random.default_rng(1)
        self.plastic_projections: dict[str, brian2.Synapses] = {}
        self.output_name = "ca3" if "recurrent" in reference.projections else "ca1"
        output_group = self._build_recurrent() if self.output_name == "ca3" else self._build_feedforward()
        sample_interval = reference.sample_interval_steps * brian2.defaultclock.dt
        self.monitor = brian2.StateMonitor(output_group, "r", record=True, dt=sample_interval, when="end")
        self.network.add(self.monitor)

    def _create_group(
        self, name: str, parameters: dict[str, Array], variable_names: list[str], events: dict[str, str]
    ) -> brian2.NeuronGroup:
        """`events` maps the name of each event to its condition."""
        declarations = [f"{parameter} : 1 (constant)" for parameter in parameters]
        declarations += [f"{variable} : 1" for variable in variable_names]
        group = brian2.NeuronGroup(
            self.reference.populations[name]["size"],
            "\n".join([*declarations, "px : 1 (shared)", "py : 1 (shared)"]),
            events=events if self.is_event_driven else None,
            name=name,
        )
        for parameter, values in parameters.items():
            setattr(group, parameter, values)
        self.network.add(group)
        return group

    def _create_input_cells(
        self, name: str, rate_formula: str, parameters: dict[str, Array], *, has_plastic_synapses: bool
    ) -> brian2.NeuronGroup:
        events = {"learn": "r + r_previous > 0"} if has_plastic_synapses else {"transmit": "r > 0"}
        group = self._create_group(name, parameters, ["r", "r_previous"], events)
        history_statement = "r_previous = r\n" if has_plastic_synapses else ""
        group.run_regularly(f"{POSITION_STATEMENTS}{history_statement}r = clip({rate_formula}, 0, inf)")
        return group

    def _add_projection(
        self, name: str, pre: brian2.NeuronGroup, post: brian2.NeuronGroup, rule: str = "", rate: str = "r_pre"
    ) -> None:
        """`rule` is the statement that updates the weight, and `rate` the name of the transmitted rate."""
        config = self.reference.projections[name]
        afferent_count, (min_weight, max_weight) = config["afferents"], config["weight"]
        declarations = "w : 1\n" + ("w_initial : 1\n" if rule else "")
        if self.is_event_driven:  # sorted by source, so that a spike reads contiguous memory
            on_pre = {event: f"{rule * (event == 'learn')}\n{name}_post += w * {rate}" for event in pre.events}
            on_event = {event: event for event in on_pre}
            synapses = brian2.Synapses(pre, post, declarations, on_pre=on_pre, on_event=on_event)
            rows = draw_afferents(self.reference, name, self.rng)
            row_offsets = np.arange(len(post) + 1) * afferent_count
            adjacency = csr_matrix((np.ones(rows.size, bool), rows.ravel(), row_offsets)).tocsc()
            synapses.connect(i=np.repeat(np.arange(adjacency.shape[1]), np.diff(adjacency.indptr)), j=adjacency.indices)
        else:
            synapses = brian2.Synapses(pre, post, f"{declarations}{name}_post = w * {rate} : 1 (summed)")
            source = "k + int(k >= j)" if pre is post else "k"
            synapses.connect(i=f"{source} for k in sample({len(pre) - (pre is post)}, size={afferent_count})")
            if rule:
                period = self.reference.get_learning_period(name)
                # A step begins with the previous step's update, unless the update has its own slower clock.
                if period == 1:
                    synapses.run_regularly(rule, when="after_start")
                else:
                    synapses.run_regularly(rule, dt=period * brian2.defaultclock.dt, when="before_end")
        synapses.w = f"{min_weight} + {max_weight - min_weight} * rand()"
        if rule:
            synapses.w_initial = "w"
            self.plastic_projections[name] = synapses
        self.network.add(synapses)

    def _build_feedforward(self) -> brian2.NeuronGroup:
        reference = self.reference
        ca1 = self._create_group("ca1", {}, ["r", "w_factor", "temporoammonic", "schaffer"], {})
        ta = self._create_input_cells("ta", *reference.make_grid_formula("ta"), has_plastic_synapses=False)
        self._add_projection("temporoammonic", ta, ca1)
        drive, learning_statements = "temporoammonic", ""
        if schaffer_config := reference.projections.get("schaffer"):
            ca3 = self._create_input_cells("ca3", *reference.make_place_formula("ca3"), has_plastic_synapses=True)
            self._add_projection("schaffer", ca3, ca1, "w += w_factor_post * r_previous_pre")
            ca1.variables.add_reference("teacher", ca3, "r", index="_idx")
            eta, tuft_gain = reference.compute_step_eta("schaffer"), schaffer_config["rule"]["tuft"]
            drive += " + schaffer"
            error = f"teacher + {tuft_gain} * temporoammonic - schaffer"
            learning_statements = f"w_factor = {eta} * ({error})\nschaffer = 0\n"
        threshold = np.squeeze(reference.populations["ca1"]["inhibition"]["value"])
        rate_statement = f"r += {reference.compute_leak('ca1')} * (clip({drive} - {threshold}, 0, inf) - r)\n"
        ca1.run_regularly(f"{rate_statement}{learning_statements}temporoammonic = 0", when="resets")
        return ca1

    def _build_recurrent(self) -> brian2.NeuronGroup:
        """Each CA3 cell evaluates the formula of its one afferent in the population `cue`."""
        reference = self.reference
        cue_formula, parameters = reference.make_place_formula("cue")
        rule, inhibition = reference.projections["recurrent"]["rule"], reference.populations["ca3"]["inhibition"]
        history = ["r", *(f"r{age}" for age in range(1, reference.get_delay_steps("recurrent")))]
        period, rate = reference.get_learning_period("recurrent"), history[-1]
        events = {"learn": f"{rate} > 0"}
        if period > 1:
            events = {
                event: f"{rate} > 0 and t_in_timesteps % {period} {comparison} 1"
                for event, comparison in {"learn": "==", "transmit": "!="}.items()
            }
        ca3 = self._create_group("ca3", parameters, [*history, "recurrent"], events)
        eta = reference.compute_step_eta("recurrent")
        update = f"w = clip(w + {eta} * {rate}_pre * r_post, -inf, {rule['max_weight']})"
        self._add_projection("recurrent", ca3, ca3, update, f"{rate}_pre")
        sum_group = brian2.NeuronGroup(1, "r_sum : 1")
        sum_synapses = brian2.Synapses(ca3, sum_group, "r_sum_post = r_pre : 1 (summed)")
        sum_synapses.connect()
        self.network.add(sum_group, sum_synapses)
        ca3.variables.add_reference("r_sum", sum_group, "r_sum", index="0")
        drive = f"{cue_formula} + recurrent - {inhibition['strength']} * r_sum / N"
        statements = [
            f"{POSITION_STATEMENTS}r_steady = clip({drive}, 0, inf)",
            *(f"{older} = {newer}" for older, newer in pairwise(reversed(history))),
            f"r += {reference.compute_leak('ca3')} * (r_steady - r)",
            "r *= int(r >= 1e-4 or r_steady >= 1e-4)",
            "recurrent = 0",
        ]
        ca3.run_regularly("\n".join(statements), when="resets")
        return ca3

    def compute_weight_changes(self) -> dict[str, Array]:
        weight_changes = {}
        for name, synapses in self.plastic_projections.items():
            sample_mask = np.isin(synapses.j[:], self.reference.get_sampled_targets(name), kind="table")
            weight_changes[name] = (synapses.w[:] - synapses.w_initial[:])[sample_mask]
        return weight_changes


def configure_brian(dt: float, architecture_flags: list[str]) -> None:
    brian2.set_device("cpp_standalone", build_on_run=False)
    brian2.prefs.core.default_float_dtype = np.float32
    cpp_preferences = brian2.prefs.codegen.cpp
    cpp_preferences.headers += ["<chrono>", "<ctime>", "<fstream>"]
    default_flags = [flag for flag in cpp_preferences.extra_compile_args_gcc if not flag.startswith("-march=")]
    cpp_preferences.extra_compile_args_gcc = [*default_flags, *architecture_flags, "-funroll-loops"]
    brian2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j2"]
    brian2.BrianLogger.log_level_error()
    brian2.defaultclock.dt = dt * brian2.second
    brian2.seed(1)


def main() -> None:
    arguments = parse_arguments(__doc__, "event", "summed")
    reference = arguments.reference
    configure_brian(reference.dt, arguments.architecture_flags)
    x, y = (brian2.TimedArray(column.copy(), dt=brian2.defaultclock.dt) for column in reference.positions.T)
    build_timer = Stopwatch()
    with build_timer.time_block():
        model = Model(reference, arguments.form)
        brian2.device.insert_code("before_network_run", WRITE_TIMESTAMP_CODE)
        brian2.device.insert_code("after_network_run", WRITE_TIMESTAMP_CODE)
        model.network.run(reference.step_count * brian2.defaultclock.dt, namespace={"path_x": x, "path_y": y})
        brian2.device.build(directory=str(TIMESTAMPS_PATH.parent), run=False)
    TIMESTAMPS_PATH.unlink(missing_ok=True)
    brian2.device.run(with_output=False)
    (cpu_start, wall_start), (cpu_end, wall_end) = np.loadtxt(TIMESTAMPS_PATH)
    build_timer.elapsed_times["cpu"] += cpu_start  # the standalone program creates the synapses before it steps
    statistics = compute_statistics({model.output_name: model.monitor.r.T}, model.compute_weight_changes())
    print_result({"wall": wall_end - wall_start, "cpu": cpu_end - cpu_start}, build_timer, statistics)


if __name__ == "__main__":
    main()

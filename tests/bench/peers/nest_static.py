"""The static workload in NEST's rate models, on one thread. NEST has no plastic rate connection.

One step_rate_generator per grid cell replays rates that numpy computes, which is timed too. A rate event holds all the
steps of the minimum delay, so the connections have a long delay and each synapse is looked up once per delay. The
generators are updated first and deliver at once, so the output is not delayed. NEST does not skip silent sources.
"""

import os

import numpy as np

from peers.reference import Stopwatch, compute_statistics, parse_arguments, print_result

os.environ["PYNEST_QUIET"] = "1"
import nest

DELAY_STEPS = 25


def main() -> None:
    reference = parse_arguments(__doc__, "rate").reference
    target_config, projection = reference.populations["ca1"], reference.projections["temporoammonic"]
    resolution = 1000 * reference.dt  # ms
    delay, sample_interval = DELAY_STEPS * resolution, reference.sample_interval_steps * resolution
    build_timer, stepping_timer = Stopwatch(), Stopwatch()
    with build_timer.time_block():
        nest.verbosity = nest.VerbosityLevel.ERROR
        nest.set(resolution=resolution, min_delay=delay, max_delay=delay, use_wfr=False, local_num_threads=1)
        grid = nest.Create("step_rate_generator", reference.populations["ta"]["size"])
        parameters = {
            "tau": 1000 * target_config["tau"],
            "theta": float(np.squeeze(target_config["inhibition"]["value"])),
            "sigma": 0.0,
        }
        ca1 = nest.Create("threshold_lin_rate_ipn", target_config["size"], parameters)
        nest.Connect(
            grid,
            ca1,
            {"rule": "fixed_indegree", "indegree": projection["afferents"], "allow_multapses": False},
            {
                "synapse_model": "rate_connection_delayed",
                "weight": nest.random.uniform(*map(float, projection["weight"])),
                "delay": delay,
            },
        )
        # A multimeter with an offset omits its first sample, so another one records that.
        samplings = [{"interval": resolution, "stop": resolution}, {"interval": sample_interval, "offset": resolution}]
        multimeters = nest.Create("multimeter", 2, [{"record_from": ["rate"], **sampling} for sampling in samplings])
        nest.Connect(multimeters, ca1, syn_spec={"delay": delay})
    with stepping_timer.time_block():
        grid_rates = reference.make_rate_function("ta", np)(reference.positions[: reference.step_count])
        times = resolution * np.arange(1, reference.step_count + 1)
        grid.set([{"amplitude_times": times, "amplitude_values": rates} for rates in grid_rates.T])
    with nest.RunManager():
        with stepping_timer.time_block():
            nest.Run(resolution * reference.step_count)
        nest.Run(delay)  # a multimeter collects its samples one delay late
    rates = np.concatenate([events["rate"] for events in multimeters.events]).reshape(-1, len(ca1))
    print_result(stepping_timer.elapsed_times, build_timer, compute_statistics({"ca1": rates}, {}))


if __name__ == "__main__":
    main()

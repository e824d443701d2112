"""What a simulation does to its Python process: signals, memory, the terminal, MPI and the locale."""

import os
import pty
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import suppress

import nbclient
import nbformat
import numpy as np
import pytest
from harness import INPUTS, ROOT, make_environment, run_ammon

PREAMBLE = f"""
import ammon, numpy as np
PATH, LONG = {str(INPUTS / "predictive_map.yaml")!r}, {{"phases.learn.duration": 1e6}}
"""


def build_script_command(text):
    return [sys.executable, "-c", PREAMBLE + textwrap.dedent(text)]


def run_script(text, launcher=(), **variables):
    command = [*launcher, *build_script_command(text)]
    process = subprocess.run(
        command, env=make_environment() | variables, capture_output=True, text=True, timeout=300, check=False
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def interrupt_script(text, is_ready):
    """Press Ctrl-C once `is_ready(process)` has returned, and return what the script then prints."""
    with subprocess.Popen(
        build_script_command(text), env=make_environment(), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            is_ready(process)
            process.send_signal(signal.SIGINT)
            return process.communicate(timeout=60)[0]
        finally:
            process.kill()


def test_interrupted_advance_can_continue():
    text = """
        simulation = ammon.Simulation(PATH, LONG)
        try:
            print(flush=True)
            simulation.advance(1e6)
        except KeyboardInterrupt:
            start_time = simulation.time
            simulation.advance(1)
            print(start_time > 0, round(simulation.time - start_time))
    """
    assert interrupt_script(text, lambda process: (process.stdout.readline(), time.sleep(1))) == "True 1\n"


@pytest.mark.parametrize("rank_count", [1, 2])
def test_interrupted_simulate_leaves_checkpoint(tmp_path, rank_count):
    def wait_for_segment(process):
        while process.poll() is None and not list(tmp_path.glob("*/draft-segment-*")):
            time.sleep(0.01)
        time.sleep(1)

    text = f"""
        try:
            ammon.simulate(PATH, LONG, "{tmp_path}/run.nc", ranks={rank_count})
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert interrupt_script(text, wait_for_segment) == "interrupted\n"
    assert (tmp_path / "run.nc.part" / "checkpoint-000001.nc").exists()
    assert run_ammon("resume", tmp_path / "run.nc", "--time-limit", 0.01).returncode == 75


def test_exception_of_any_signal_handler_stops_call():
    text = """
        import signal, sys
        simulation = ammon.Simulation(PATH, LONG)
        for handler in (lambda *_: sys.exit(), lambda *_: simulation.close()):
            signal.signal(signal.SIGALRM, handler)
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            try:
                simulation.advance(1e6)
            except BaseException as error:
                print(type(error).__name__, 0 < simulation.time < 1e6)
    """
    assert run_script(text) == "SystemExit True\nInputError True\n"


def test_long_run_draws_progress_bar_in_terminal():
    primary, secondary = pty.openpty()
    command = build_script_command("ammon.Simulation(PATH, LONG).advance(1e6)")
    environment = make_environment() | {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    with subprocess.Popen(command, env=environment, stderr=secondary) as process:
        os.close(secondary)
        text = b""
        with suppress(OSError):
            while b"left" not in text:
                text += os.read(primary, 1000)
        process.kill()
    os.close(primary)
    assert b"of 1000000 s" in text


def test_many_simulations_and_changes_leak_no_memory(tmp_path):
    """netCDF up to 4.9.2 leaks an HDF5 property list at each nc_open, so the test counts those and closes them."""
    text = f"""
        import ctypes, gc, os
        class Usage(ctypes.Structure):
            _fields_ = [(f"field{{n}}", ctypes.c_size_t) for n in range(10)]
        libc, library = ctypes.CDLL(None), ctypes.CDLL(os.environ["AMMON_LIBRARY"])
        libc.mallinfo2.restype, library.H5Pcreate.restype = Usage, ctypes.c_int64
        def create_property_list():
            library.H5open()
            return library.H5Pcreate(ctypes.c_int64.in_dll(library, "H5P_CLS_FILE_ACCESS_ID_g"))
        def measure_growth(repeat, count):
            sizes = []
            for _ in range(2):
                first_id = create_property_list()
                for _ in range(count):
                    repeat()
                ids = map(ctypes.c_int64, range(first_id, create_property_list() + 1))
                list_count = sum(library.H5Pclose(id) == 0 for id in ids if library.H5Iis_valid(id)) - 2
                gc.collect()
                library.H5garbage_collect()
                usage = libc.mallinfo2()
                sizes.append(np.array([usage.field4 + usage.field7, len(os.listdir("/proc/self/fd"))]))
            print(*(sizes[1] - sizes[0]) / count, list_count / count)
        small = {{"phases.learn.duration": 0.1, "record.maps.count": 0, "projections.schaffer.afferents": 9,
                 "projections.temporoammonic.afferents": 9}}
        small |= {{f"populations.{{name}}.size": 20 for name in ("ta", "ca3", "ca1")}}
        def simulate(output=None):
            with ammon.Simulation(PATH, small, output, force=True) as simulation:
                simulation.get_weights("schaffer")
                simulation.run()
        kept = ammon.Simulation(PATH, small)
        measure_growth(simulate, 500)
        measure_growth(lambda: simulate("{tmp_path}/run.nc"), 150)
        measure_growth(lambda: kept.set_parameters({{"motion.speed": 0.1}}), 500)
        measure_growth(lambda: libc.malloc(250), 100)
    """
    output = run_script(text, GLIBC_TUNABLES="glibc.malloc.tcache_count=0")  # cached chunks would count as in use
    byte_counts, descriptor_counts, list_counts = np.loadtxt(output.splitlines()).T  # for each repetition
    assert max(byte_counts[:3]) < 200 < byte_counts[3]  # a logged change takes 40; the last is the control
    assert not descriptor_counts.any() and (list_counts <= [0, 1, 0, 0]).all()


def test_communicators_give_every_rank_the_result_of_one():
    text = """
        from mpi4py import MPI
        def get_state(comm):
            with ammon.Simulation(PATH, comm=comm) as simulation:
                simulation.advance(5)
                simulation.set_weights("schaffer", 2 * simulation.get_weights("schaffer"))
                simulation.set_parameters({"projections.temporoammonic.gain": 0.5})
                simulation.advance(5)
                return np.concatenate([simulation.get_rates("ca1"), simulation.get_weights("schaffer").data])
        world = MPI.COMM_WORLD
        states = [get_state(comm) for comm in (None, world, world.Split(world.rank > 0))]
        assert states[0].sum() > 0 and np.array_equal(states[0], states[1]) and np.array_equal(states[0], states[2])
        print("equal")
    """
    assert run_script(text, ["mpirun", "-n", "3"]).count("equal") == 3


def test_simulation_leaves_environment_to_later_launchers():
    text = """
        import subprocess
        def read_environment():
            return {line for line in subprocess.check_output("env", text=True).splitlines() if "HDF5" not in line}
        earlier_environment = read_environment()
        ammon.Simulation(PATH).advance(1)
        print(read_environment() - earlier_environment)
    """
    assert run_script(text) == "set()\n"


def test_locale_with_decimal_comma_changes_nothing(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True)
    text = """
        import locale
        locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
        with ammon.Simulation(PATH, {"phases.learn.duration": 0.5}) as simulation:
            print(simulation.duration, locale.localeconv()["decimal_point"])
    """
    assert run_script(text, LOCPATH=str(tmp_path)) == "0.5 ,\n"


def test_package_without_engine_says_what_to_install():
    text = """
        try:
            ammon.simulate(PATH)
        except ImportError as error:
            print(error)
    """
    assert "pip install ." in run_script(text, AMMON_LIBRARY="libabsent.so")


def test_tutorial_notebook_draws_figure_and_matches_readme(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "inline")
    notebook = nbformat.read(ROOT / "docs" / "tutorial.ipynb", 4)
    nbclient.execute(notebook, cwd=ROOT / "docs", extra_arguments=["--transport=ipc"])
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(any("image/png" in output.get("data", ()) for output in cell.outputs) for cell in cells)
    assert len([line for line in cells[0].source.splitlines() if line]) <= 10
    assert cells[0].source in (ROOT / "README.md").read_text()


def test_forked_child_leaves_run_of_its_parent_alone(tmp_path):
    text = f"""
        import os, sys
        overrides = {{"phases.learn.duration": 20, "record.every": 0.01, "record.cells": "all"}}
        simulation = ammon.Simulation(PATH, overrides, {str(tmp_path / "run.nc")!r})
        simulation.advance(5)
        reader, writer = os.pipe()
        if not os.fork():
            os.read(reader, 1)
            del simulation
            sys.exit()
        simulation.run()
        os.write(writer, b"x")
        os.wait()
        expected_rates = ammon.simulate(PATH, overrides)["ca3_rate"]
        np.testing.assert_array_equal(ammon.open_run({str(tmp_path / "run.nc")!r})["ca3_rate"], expected_rates)
    """
    run_script(text)


def test_forked_workers_do_not_keep_lock_of_closed_run(tmp_path):
    text = f"""
        import multiprocessing
        output = {str(tmp_path / "run.nc")!r}
        simulation = ammon.Simulation(PATH, {{"phases.learn.duration": 2}}, output)
        simulation.advance(1)
        with multiprocessing.get_context("fork").Pool(1):
            simulation.close()
            print(round(ammon.Simulation.resume(output).time))
    """
    assert run_script(text) == "1\n"

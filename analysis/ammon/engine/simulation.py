"""A simulation that a program steps, reads and changes."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from ctypes import POINTER, byref, c_bool, c_double, c_float, c_int, c_void_p, string_at
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ammon.engine.context import Context
from ammon.engine.errors import DivergenceError, InputError
from ammon.engine.inputs import Arrays, Config, FilePath, format_value
from ammon.engine.library import COMM_SELF, Block, Progress, RunOptions, Shape, open_objects
from ammon.engine.progress import ProgressBar

if TYPE_CHECKING:
    from scipy.sparse import csr_array, sparray


def _get_pointer(array: NDArray[Any]) -> c_void_p:
    return c_void_p(array.ctypes.data)


def _convert_vector(values: ArrayLike, dtype: type[np.floating[Any]], name: str) -> NDArray[Any]:
    try:
        vector = np.ascontiguousarray(values, dtype)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers: {error}") from None
    if vector.ndim > 1:
        raise InputError(f"{name} must have one dimension, not the shape {vector.shape}")
    return vector


class Simulation:
    """Builds the network of `config`, which is the path of an input or of a result, or a dict.

    `set` maps dotted keys to values, as --set does. Without `output`, nothing is recorded; `force` replaces an existing
    one. `comm` is an mpi4py communicator: every rank then makes every call, and gives and gets whole arrays. `progress`
    shows or hides the progress bar.
    """

    def __init__(
        self,
        config: Config,
        set: Mapping[str, Any] | None = None,
        output: FilePath | None = None,
        comm: Any = None,
        *,
        force: bool = False,
        plugins: Iterable[FilePath] = (),
        progress: bool | None = None,
    ) -> None:
        self._open_context(comm, output, progress)
        try:
            self._load_plugins(plugins)
            self._create(config, set or {})
            output_path = None if output is None else os.fsencode(os.path.abspath(output))  # noqa: PTH100
            self._context.call("ammon_start", self._pointer, output_path, c_bool(force))
        except BaseException:
            self._destroy()
            raise

    @classmethod
    def resume(
        cls, output: FilePath, comm: Any = None, *, plugins: Iterable[FilePath] = (), progress: bool | None = None
    ) -> Self:
        """Continue the unfinished run that writes `output`, from its last checkpoint."""
        self = cls.__new__(cls)
        self._open_context(comm, output, progress)
        try:
            self._load_plugins(plugins)
            output_path = os.fsencode(os.path.abspath(output))  # noqa: PTH100
            self._context.call("ammon_context_resume", self._context.pointer, output_path, byref(self._pointer))
            if not self._pointer:
                raise InputError(f"{output} is already finished")
        except BaseException:
            self._destroy()
            raise
        return self

    def _open_context(self, comm: Any, output: FilePath | None, progress: bool | None) -> None:
        self._comm, self._output, self._shows_progress = comm, output, progress
        self._pointer = c_void_p()
        self._context = Context(self._get_comm_handle(comm))
        self._needs_checkpoint, self._process_id = False, os.getpid()
        open_objects.add(self)

    def _get_comm_handle(self, comm: Any) -> int:
        return COMM_SELF if comm is None else int(comm.py2f())

    def _create_progress_bar(self) -> ProgressBar:
        return ProgressBar(False if self._comm is not None and self._comm.rank else self._shows_progress)

    def _load_plugins(self, paths: Iterable[FilePath]) -> None:
        for path in paths:
            self._context.call("ammon_context_load_plugin", self._context.pointer, os.fsencode(path))

    def _create(self, config: Config, overrides: Mapping[str, Any]) -> None:
        context, pointer = self._context, c_void_p()
        arrays: Arrays = {}
        try:
            if isinstance(config, Mapping):
                context.call("ammon_input_parse", context.pointer, format_value(config, arrays), byref(pointer))
            else:
                context.call("ammon_context_load_input", context.pointer, os.fsencode(config), byref(pointer))
            for key, value in overrides.items():
                context.call("ammon_input_set", pointer, key.encode() + b"=" + format_value(value, arrays))
            for name, table in arrays.items():
                context.call("ammon_input_add_array", pointer, name.encode(), _get_pointer(table), *table.shape)
            context.call("ammon_create", pointer, byref(self._pointer))
        finally:
            context.library.ammon_input_destroy(byref(pointer))

    def _get_open_pointer(self) -> c_void_p:
        if not self._pointer:
            raise InputError("the simulation is closed")
        return self._pointer

    def _call(self, name: str, *arguments: Any) -> None:
        self._context.call(name, self._get_open_pointer(), *arguments)

    def _call_to_change(self, name: str, *arguments: Any) -> None:
        self._call(name, *arguments)
        self._needs_checkpoint = self._output is not None

    def _gather(self, local_value: Any) -> list[Any]:
        return [local_value] if self._comm is None else list(self._comm.allgather(local_value))

    def _get_progress(self) -> Progress:
        progress: Progress = self._context.library.ammon_progress(self._get_open_pointer())
        return progress

    # ---- Time

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return float(self._get_progress().time)

    @property
    def duration(self) -> float:
        """Of all phases together."""
        return float(self._get_progress().duration)

    @property
    def reward(self) -> float:
        """The amount that the animal received at its last step."""
        return float(self._get_progress().reward)

    def _call_with_progress(self, seconds: float, name: str, *arguments: Any) -> None:
        progress, bar = self._get_progress(), self._create_progress_bar()
        end_time = min(progress.time + seconds, progress.duration)
        self._needs_checkpoint = self._output is not None
        try:
            self._context.call(name, self._pointer, *arguments, on_poll=lambda: bar.update(self.time, end_time))
        finally:
            bar.close()

    def advance(self, seconds: float) -> None:
        """Take steps; a fraction of a step carries over. At the end of the last phase, the result is written."""
        if not seconds >= 0:
            raise InputError(f"seconds must be 0 or more, not {seconds}")
        progress = self._get_progress()
        if seconds and progress.is_finished:
            raise InputError(f"the last phase ended at {progress.time:g} s; give it a longer `duration`")
        self._call_with_progress(seconds, "ammon_advance", c_double(seconds))

    def run(self) -> None:
        """Run to the end as the program does, with periodic checkpoints.

        Ctrl-C stops the run. One with an output then has a checkpoint, and is closed.
        """
        is_finished = c_bool()
        try:
            self._call_with_progress(np.inf, "ammon_run", byref(RunOptions()), byref(is_finished))
            if not is_finished:
                raise KeyboardInterrupt  # on another rank
        except (DivergenceError, InputError):
            raise
        except BaseException:
            if self._output is not None:
                self._destroy()
            raise

    def end_trial(self) -> None:
        """End the current trial now. The clock skips to the next one as `advance` is called."""
        self._call_to_change("ammon_end_trial")

    def checkpoint(self) -> None:
        self._call("ammon_checkpoint")
        self._needs_checkpoint = False

    # ---- State

    def get_rates(self, population: str) -> NDArray[np.float32]:
        """Return the rates at the last step."""
        block, rates = Block(), POINTER(c_float)()
        self._call("ammon_get_rates", population.encode(), byref(block), byref(rates))
        return np.concatenate(self._gather(np.frombuffer(string_at(rates, 4 * block.count), np.float32)))

    def set_rates(self, population: str, rates: ArrayLike) -> None:
        """Of a population of the type `external`. They hold until the next call."""
        vector = _convert_vector(rates, np.float32, "rates")
        self._call_to_change("ammon_set_rates", population.encode(), _get_pointer(vector), vector.size)

    def get_position(self) -> NDArray[np.float64]:
        """Return the position at the next step."""
        position, dimension_count = np.empty(2), c_int()
        self._call("ammon_get_position", _get_pointer(position), byref(dimension_count))
        return position[: dimension_count.value]

    def set_position(self, position: ArrayLike) -> None:
        """With the motion `external`: move the animal at once, and leave its heading and speed as they are."""
        vector = _convert_vector(position, np.float64, "position")
        self._call_to_change("ammon_set_position", _get_pointer(vector), vector.size)

    def set_velocity(self, velocity: ArrayLike) -> None:
        """With the motion `external`. It holds until the next call."""
        vector = _convert_vector(velocity, np.float64, "velocity")
        self._call_to_change("ammon_set_velocity", _get_pointer(vector), vector.size)

    def set_parameters(self, parameters: Mapping[str, Any]) -> None:
        """Change keys as a phase's `set` does, for the rest of the run."""
        self._call_to_change("ammon_set_parameters", format_value(parameters))

    def _get_local_weights(self, projection: str) -> tuple[csr_array[np.float64], Block]:
        from scipy.sparse import csr_array

        shape = Shape()
        self._call("ammon_get_shape", projection.encode(), byref(shape))
        row_starts, sources = np.empty(shape.target.count + 1, np.int32), np.empty(shape.synapse_count, np.int32)
        weights = np.empty(shape.synapse_count)
        self._call("ammon_get_weights", projection.encode(), *map(_get_pointer, (row_starts, sources, weights)))
        return csr_array((weights, sources, row_starts), shape=(shape.target.count, shape.source_count)), shape.target

    def get_weights(self, projection: str) -> csr_array[np.float64]:
        """Return a copy as (target, source), with a stored element for every synapse."""
        from scipy.sparse import vstack

        blocks = self._gather(self._get_local_weights(projection)[0])
        weights: csr_array[np.float64] = vstack(blocks, format="csr") if len(blocks) > 1 else blocks[0]
        return weights

    def set_weights(self, projection: str, weights: ArrayLike | sparray[Any]) -> None:
        """`weights` is a dense or sparse (target, source) matrix that is 0 where there is no synapse, or one number."""
        from scipy.sparse import csr_array, issparse

        synapses, block = self._get_local_weights(projection)
        matrix: Any = csr_array(weights) if issparse(weights) else np.asarray(weights, np.float64)
        shape = (block.size, synapses.shape[1])
        if matrix.ndim == 0:
            values = np.full(synapses.nnz, matrix)
        elif matrix.shape != shape:
            raise InputError(
                f"the weights of {projection} must have the shape (target, source) = {shape}, not {matrix.shape}"
            )
        else:
            rows = matrix[block.first : block.first + block.count]
            values = np.ascontiguousarray(rows[synapses.tocoo().coords] if synapses.nnz else [], np.float64)
            if extra_count := sum(self._gather((rows != 0).sum() - np.count_nonzero(values))):
                raise InputError(
                    f"{projection} has no synapse for {extra_count} of these nonzero weights; give it "
                    "`wiring: full`, or start from get_weights"
                )
        self._call_to_change("ammon_set_weights", projection.encode(), _get_pointer(values))

    # ---- Lifetime

    def close(self) -> None:
        """Free the network. A run with an output that has not reached its end gets a checkpoint."""
        if os.getpid() != self._process_id:  # a forked child shares the run's files
            return
        self._context.require_idle()
        try:
            if self._pointer and self._needs_checkpoint and not self._get_progress().is_finished:
                with suppress(DivergenceError, InputError, RuntimeError):  # an earlier call has raised the cause
                    self._call("ammon_checkpoint")
                    warnings.warn(
                        f"the run stopped at {self.time:g} of {self.duration:g} s; open {self._output}.part for its "
                        "records, or continue it with Simulation.resume",
                        stacklevel=2,
                    )
        finally:
            self._destroy()

    def _destroy(self) -> None:
        open_objects.discard(self)
        try:
            self._context.call("ammon_destroy", byref(self._pointer))
        finally:
            self._context.destroy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if getattr(self, "_pointer", None):
            self.close()

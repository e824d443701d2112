"""Atomic replacement of output files, and protection of input files."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the suffix of `path`, and rename it to `path` if the block succeeds.

    A failure removes the temporary file and leaves `path` unchanged. An OSError is reraised, naming `path`.
    """
    target_path = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".ammon-", dir=target_path.parent) as directory:
            temporary_path = Path(directory) / f"output{path.suffix}"
            yield temporary_path
            with temporary_path.open("r+b") as file:
                os.fsync(file.fileno())  # a network file system may report a full disk only here
            if target_path.exists():
                shutil.copymode(target_path, temporary_path)
            temporary_path.replace(target_path)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error


def write_bytes(path: Path, contents: bytes) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(contents)


def write_figure(path: Path, figure: "Figure", **options: Any) -> None:
    """Render in memory first, since matplotlib's PDF writer hides an OSError behind another exception."""
    buffer = BytesIO()
    figure.savefig(buffer, format=path.suffix[1:], **options)
    write_bytes(path, buffer.getvalue())


def is_same_file(first: Path, second: Path) -> bool:
    """Return whether both paths refer to one file, which need not exist."""
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()

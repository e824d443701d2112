"""Check that the runs of a sweep differ only in its swept keys."""

from collections.abc import Iterator
from typing import Any

import xarray as xr

from ammon.run import get_input
from ammon.stored_yaml import FILE_KEY

IGNORED_KEYS = ("sweep", "checkpoint", "window")  # these do not affect results
USER_KEYED_SECTIONS = ("populations", "projections", "set")  # a key added to these is never a new default


def require_same_input(runs: list[xr.Dataset], swept_keys: list[str]) -> None:
    """Raise ValueError if two of `runs` differ in a key that is not in `swept_keys`."""
    newest_run = max(runs, key=lambda run: run.attrs["format_version"])
    for run in runs:
        if key := _find_unswept_difference(newest_run, run, swept_keys):
            file_names = " and ".join(dataset.encoding["source"] for dataset in (newest_run, run))
            raise ValueError(f"{file_names} differ in {key}, which is not swept; finish the sweep with --force")


def _find_unswept_difference(newest_run: xr.Dataset, run: xr.Dataset, swept_keys: list[str]) -> str | None:
    is_older = run.attrs["format_version"] < newest_run.attrs["format_version"]
    inputs = get_input(newest_run), get_input(run)
    keys = list(_iter_differing_keys(*inputs, [*swept_keys, *IGNORED_KEYS], is_older, [""]))
    # A file is identified by data_hash, which is comparable within a format version unless the sweep varies the data.
    varies_data = any(
        key not in keys and (FILE_KEY.search(key) or key.endswith(".variable"))
        for key in _iter_differing_keys(*inputs, list(IGNORED_KEYS), is_older, [""])
    )
    has_other_data = not is_older and not varies_data and run.attrs["data_hash"] != newest_run.attrs["data_hash"]
    return next((key for key in keys if has_other_data or not FILE_KEY.search(key)), None)


def _iter_differing_keys(
    new_node: Any, old_node: Any, excluded_keys: list[str], allow_new_keys: bool, paths: list[str]
) -> Iterator[str]:
    """Yield dotted keys. `paths` are the equivalent keys of the nodes: a list item has an index and a name."""
    # Sweeping `type` changes the other keys of its section too.
    if new_node == old_node or any(key in excluded_keys for path in paths for key in (path[1:], f"{path}.type"[1:])):
        return
    if not (isinstance(new_node, dict | list) or isinstance(old_node, dict | list)):
        yield paths[0][1:]
        return
    new_children, old_children = _get_children(new_node), _get_children(old_node)
    has_defaults = isinstance(old_node, dict) and not (
        paths[0].endswith(tuple(f".{section}" for section in USER_KEYED_SECTIONS)) or ".set." in paths[0]
    )
    for key in old_children if allow_new_keys and has_defaults else new_children | old_children:
        child = new_children.get(key)
        names = [key, child["name"]] if isinstance(child, dict) and "name" in child else [key]
        child_paths = [f"{path}.{name}" for path in paths for name in names]
        yield from _iter_differing_keys(child, old_children.get(key), excluded_keys, allow_new_keys, child_paths)


def _get_children(node: Any) -> dict[Any, Any]:
    """Return the entries of a map or a list. A scalar beside a list, such as `all`, counts as its only item."""
    if isinstance(node, dict):
        return node
    return dict(enumerate(node)) if isinstance(node, list) else {} if node is None else {"value": node}

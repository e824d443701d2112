"""Support for results with format_version 1, which store a phase's `set` overrides but not its resolved input.

This module reproduces the override rules and defaults of the program that wrote those files. It must not follow later
changes to the simulator.
"""

from copy import deepcopy
from typing import Any

Section = dict[str, Any]

# Defaults by type, limited to the keys that this package reads from a phase's configuration.
_INNER_GEOMETRY_DEFAULTS: Section = {"walls": [], "holes": []}
ARENA_DEFAULTS: dict[str, Section] = {
    **dict.fromkeys(("box", "cylinder", "polygon", "plus", "radial"), _INNER_GEOMETRY_DEFAULTS),
    "grid": {"walls": []},
}
MOTION_DEFAULTS: dict[str, Section] = {
    "run": {"speed": 0.2, "speed_sd": 0, "speed_tau": 1, "direction": "forward", "ends": "turn"},
    "walk": {"speed": 0.2, "speed_tau": 1},
    "forage": {"speed": 0.2, "speed_sd": 0, "turning": 1.4142, "turning_tau": 0, "avoid": 0, "bounce": "mirror"},
}
CELL_DEFAULTS: dict[str, Section] = {
    "place": {"width": 0.08, "reach": 2, "through_walls": False, "precession": 0, "margin": 0},
}
RULE_DEFAULTS: dict[str, Section] = {"plateau_td": {"discount": "auto", "normalise": True}}
POPULATION_DEFAULTS: Section = {"peak": 1, "theta_depth": 0, "noise": 0, "silenced": 0}  # for every cell type


def resolve_phase_config(config: Section, phase_index: int) -> Section:
    """Return a copy of the stored input `config` with the overrides of phase `phase_index` and the defaults applied."""
    config = deepcopy(config)
    for path, value in (config["phases"][phase_index]["set"] or {}).items():
        config = _apply_override(config, str(path), value)
    config["arena"] = _fill_defaults(config["arena"], ARENA_DEFAULTS)
    config["motion"] = _fill_defaults(config["motion"], MOTION_DEFAULTS)
    for name, population in (config["populations"] or {}).items():
        config["populations"][name] = POPULATION_DEFAULTS | _fill_defaults(population, CELL_DEFAULTS)
    for projection in (config["projections"] or {}).values():
        projection["rule"] = _fill_defaults(projection.get("rule", "fixed"), RULE_DEFAULTS)
    return config


def _apply_override(node: Any, path: str, value: Any) -> Any:
    """Return `node`, modified in place, with `value` set at the dotted `path`.

    A map without `type` merges into a map; any other value replaces the old one. None removes a key or a list item.
    """
    if not path:
        if not (isinstance(value, dict) and isinstance(node, dict)) or "type" in value:
            return deepcopy(value)
        for child_path, child_value in value.items():
            node = _apply_override(node, str(child_path), child_value)
        return node

    key, _, subpath = path.partition(".")
    if isinstance(node, list):
        if value is None and not subpath:
            del node[int(key)]
        else:
            node[int(key)] = _apply_override(node[int(key)], subpath, value)
        return node

    section = _as_section(node)
    if value is None and (not subpath or key not in section):
        section.pop(key, None)
    else:
        section[key] = _apply_override(section.get(key), subpath, value)
    return section


def _as_section(node: Any) -> Section:
    """Return `node` as a map: a name is short for {type: name}, and any other scalar for {}."""
    if isinstance(node, dict):
        return node
    return {"type": node} if isinstance(node, str) and node[:1].isalpha() else {}


def _fill_defaults(node: Any, defaults_by_type: dict[str, Section]) -> Section:
    section = _as_section(node)
    return deepcopy(defaults_by_type.get(section["type"], {})) | section

"""Firing patterns with known properties."""

import numpy as np


def make_lattice(bins, spacing, orientation=0.0, wave_count=3):
    """Return a hexagonal lattice for wave_count=3, or a square one for 2; rates span 0..1."""
    angles = orientation + np.pi / 6 + np.pi / wave_count * np.arange(wave_count)
    phases = 4 * np.pi / (np.sqrt(3) * spacing) * (bins.centres - 0.37) @ [np.cos(angles), np.sin(angles)]
    rates = np.cos(phases).sum(axis=-1)
    return (rates - rates.min()) / np.ptp(rates)


def make_gaussian_field(bins, centre, sigma=0.08):
    squared_offset = bins.offset(bins.centres, centre) ** 2
    return np.exp(-(squared_offset if bins.ndim == 1 else squared_offset.sum(axis=-1)) / (2 * sigma**2))

"""The simple figure that stands for an agent."""

import numpy as np

_SIDES = 8


def _figure() -> np.ndarray:
    rings = np.array([(0.8, 0.0), (1.0, 0.7), (0.55, 0.95), (0.0, 1.0)])  # radius and height
    plan = rings[:, :1] * np.exp(2j * np.pi * (np.arange(_SIDES + 1) + 0.5) / _SIDES)
    points = np.stack([plan.real, plan.imag, rings[:, 1:] + 0 * plan.real], axis=-1)
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    body = [np.stack([a, b, c], axis=2), np.stack([a, c, d], axis=2)[:-1]]
    tip, left, right, top = (0, 1.6, 0.76), (-0.45, 0.7, 0.72), (0.45, 0.7, 0.72), (0, 0.55, 0.92)
    nose = np.array([(right, tip, top), (tip, left, top), (left, tip, right)])
    return np.concatenate([*(part.reshape(-1, 3, 3) for part in body), nose])


FIGURE = _figure()  # (T, 3, 3), of radius 1 and height 1, with a nose along +Y


def posed_figures(
    positions: np.ndarray, headings: np.ndarray, radii: np.ndarray, heights: np.ndarray
) -> np.ndarray:
    """(N, T, 3, 3). Headings are radians from +X."""
    plan = (FIGURE[..., 0] + 1j * FIGURE[..., 1]) * (-1j * np.exp(1j * headings) * radii)[:, None, None]
    return (
        np.stack([plan.real, plan.imag, FIGURE[..., 2] * heights[:, None, None]], axis=-1)
        + positions[:, None, None]
    )

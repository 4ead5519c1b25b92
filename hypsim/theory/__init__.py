"""Closed forms and integrals of the models, vectorised and for any dimension."""

from hypsim.theory.attachment import (
    birth_to_radius,
    mean_attraction,
    mean_field_degree,
    mean_field_probability,
    predicted_mu,
    radius_to_birth,
)
from hypsim.theory.ensemble import (
    edge_angle_density,
    eta,
    eta_density,
    marginal_probability,
    pareto_eta_density,
)
from hypsim.theory.neighbours import (
    cap_radius,
    cap_share,
    nearest_neighbours,
    nearest_neighbours_limit,
)
from hypsim.theory.pairs import (
    angle_density,
    approximate_angle_mode,
    link_probability,
    pair_angle_density,
    pair_angle_mode,
    pair_probability,
    threshold_angle_density,
)

__all__ = [
    "angle_density",
    "approximate_angle_mode",
    "birth_to_radius",
    "cap_radius",
    "cap_share",
    "edge_angle_density",
    "eta",
    "eta_density",
    "link_probability",
    "marginal_probability",
    "mean_attraction",
    "mean_field_degree",
    "mean_field_probability",
    "nearest_neighbours",
    "nearest_neighbours_limit",
    "pair_angle_density",
    "pair_angle_mode",
    "pair_probability",
    "pareto_eta_density",
    "predicted_mu",
    "radius_to_birth",
    "threshold_angle_density",
]

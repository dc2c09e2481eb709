"""The hook in geomstats."""

from typing import Any

from .._base.optional import import_optional
from ._switch import Switch


def use_in_geomstats(space: Any) -> Switch:
    """Makes a space of discrete curves, with its quotient, find its warps with elasticurve.

    ``space`` is a ``DiscreteCurvesStartingAtOrigin`` with the SRV metric, whose quotient is by
    reparametrizations, alone or with rotations.
    """
    curves = import_optional("geomstats.geometry.discrete_curves", "peers")
    if not isinstance(space, curves.DiscreteCurvesStartingAtOrigin):
        raise TypeError(f"space must be a DiscreteCurvesStartingAtOrigin, got {space!r}")
    if (metric_type := type(getattr(space, "metric", None))) is not curves.SRVMetric:
        raise ValueError(f"space must have the SRVMetric, got {metric_type.__name__}")
    bundle = getattr(space, "fiber_bundle", None)
    # With several groups, geomstats alternates between spaces that have one each.
    total_spaces = getattr(getattr(bundle, "aligner", None), "total_spaces", [space])
    reparametrized_spaces = [
        total_space
        for total_space in total_spaces
        if isinstance(getattr(total_space, "fiber_bundle", None), curves.ReparametrizationBundle)
    ]
    if not reparametrized_spaces:
        raise ValueError(
            'space has no quotient by warps; call its equip_with_group_action("reparametrizations")'
            " and equip_with_quotient() first"
        )
    from ._aligner import ElasticAligner

    switch = Switch()
    for total_space in reparametrized_spaces:
        switch.replace_attribute(total_space.fiber_bundle, "aligner", ElasticAligner(total_space))
    return switch

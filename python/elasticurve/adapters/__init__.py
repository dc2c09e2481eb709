"""Makes other libraries align with elasticurve. Each call returns a ``Switch`` that undoes it."""

from ._fdasrsf import use_in_fdasrsf
from ._geomstats import use_in_geomstats
from ._skfda import use_in_skfda
from ._switch import Switch

__all__ = ["Switch", "use_in_fdasrsf", "use_in_geomstats", "use_in_skfda"]

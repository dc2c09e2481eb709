"""Reading curves from files."""

from ._images.outlines import trace_outlines
from ._read import read

__all__ = ["read", "trace_outlines"]

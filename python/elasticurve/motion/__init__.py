"""Motion capture: reading recordings as curves, retiming and blending them, and writing BVH."""

from ._bvh_writer import write_bvh
from ._editing import blend, retime
from ._motion import Motion
from ._read import read_motion
from ._skeleton import Joint, Recording

__all__ = ["Joint", "Motion", "Recording", "blend", "read_motion", "retime", "write_bvh"]

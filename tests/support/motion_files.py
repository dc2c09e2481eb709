"""Small ASF, AMC and BVH files."""

from elasticurve.motion import read_motion

ASF = """# A skeleton
:version 1.10
:units
  length 0.45
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    id 1
    name upper
    direction 1 0 0
    length 2
    axis 0 0 0 XYZ
    dof rx ry rz
    limits (-160.0 20.0)
           (-70.0 70.0)
           (-inf inf)
  end
  begin
    name lower
    direction 0 1 0
    length 3
    axis 90 0 90 XYZ
    dof ry
  end
:hierarchy
  begin
    root upper
    upper lower
  end
"""
AMC = """:FULLY-SPECIFIED
:DEGREES
1
root 0 0 0 0 0 0
upper 0 0 0
lower 0
2
lower 0
root 1.5 0 0 0 0 0
upper 90 90 0
3
root 0 0 0 0 0 90
upper 0 0 0
lower 90
"""
BVH = """HIERARCHY
ROOT Stage
{
  OFFSET 0 0 0
  CHANNELS 0
  JOINT rig:Hips
  {
    OFFSET 0 9 0
    CHANNELS 6 Xposition Zrotation Yposition Xrotation Zposition Yrotation
    JOINT Left Leg {
      OFFSET 0 -1.5 0
      CHANNELS 3 Yrotation Xrotation Zrotation
      JOINT Toe_End
      {
        OFFSET 0 0 1
        CHANNELS 1 Xrotation
        End Site
        {
          OFFSET 0 0 1
        }
      }
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.04
1 2 3 4 5 6 7 8 9 179
11 12 13 14 15 16 17 18 19.5 -179
"""
FILES = {"a.asf": ASF, "a.amc": AMC, "a.bvh": BVH}


def read_sample_motion(directory, name, text=None, *, encoding="utf-8", **options):
    """Writes the sample files, with ``text`` as the content of ``name``, and reads the motion."""
    for file_name, default_text in FILES.items():
        (directory / file_name).write_text(default_text)
    if text is not None:
        (directory / name).write_bytes(text.encode(encoding))
    return read_motion(directory / name.replace(".asf", ".amc"), **options)

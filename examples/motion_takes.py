"""Writes synthetic walks and runs as BVH files: python examples/motion_takes.py DIRECTORY"""

import sys
from pathlib import Path

import numpy as np

ROTATION_CHANNELS = "Zrotation Xrotation Yrotation"


def format_chain(*joints):
    """Nested joints from (name, offset) pairs; the last offset is that of the tip."""
    (name, offset), *rest = joints
    if not rest:
        return f"End Site\n{{\nOFFSET {offset}\n}}\n"
    header = f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 {ROTATION_CHANNELS}\n"
    return f"{header}{format_chain(*rest)}}}\n"


def format_hierarchy():
    limbs = format_chain(("Spine", "0 10 0"), ("Neck", "0 42 0"), ("", "0 24 2"))
    for side, x in (("Left", 1), ("Right", -1)):
        hip, shoulder = (f"{side}Hip", f"{9 * x} 0 0"), (f"{side}Shoulder", f"{18 * x} 48 0")
        knee, ankle = (f"{side}Knee", "0 -44 0"), (f"{side}Ankle", "0 -42 0")
        limbs += format_chain(hip, knee, ankle, ("", "0 -6 16"))
        limbs += format_chain(shoulder, (f"{side}Elbow", "0 -28 0"), ("", "0 -30 0"))
    channels = f"CHANNELS 6 Xposition Yposition Zposition {ROTATION_CHANNELS}"
    return f"HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\n{channels}\n{limbs}}}\n"


def make_gait(frame_count, intensity, time_warp):
    """Two strides, as a row of channels for each frame. ``intensity`` is 0 (walk) to 1 (run)."""
    time = np.linspace(0, 1, frame_count)
    phase = 4 * np.pi * (time + time_warp * np.sin(np.pi * time))
    angles = [3 + 8 * intensity + np.sin(2 * phase), np.sin(2 * phase), -2 * np.sin(2 * phase)]
    for side in (phase, phase + np.pi):
        hip = -(22 + 18 * intensity) * np.sin(side) - 8 - 10 * intensity
        knee = 5 + 20 * intensity + (50 + 40 * intensity) * np.cos((side + 0.5) / 2) ** 4
        shoulder = (18 + 22 * intensity) * np.sin(side)
        elbow = -20 - 65 * intensity + 10 * np.sin(side)
        angles += [hip, knee, 10 * np.sin(side - 2), shoulder, elbow]
    rows = np.zeros((frame_count, 3 + 3 * len(angles)))
    rows[:, 1] = 89 + (2 - 6 * intensity) * np.cos(2 * phase)
    rows[:, 2] = (20 + 15 * intensity) * phase
    rows[:, 4::3] = np.transpose(angles)
    return rows


def write_takes(output_directory):
    Path(output_directory).mkdir(exist_ok=True)
    recordings = {
        "walk": make_gait(70, 0, 0),
        "walk_uneven": make_gait(90, 0.1, 0.2),
        "run": make_gait(44, 1, 0),
        "run_uneven": make_gait(50, 0.9, -0.15),
    }
    for name, rows in recordings.items():
        header = f"{format_hierarchy()}MOTION\nFrames: {len(rows)}\nFrame Time: 0.0333333"
        np.savetxt(Path(output_directory, f"{name}.bvh"), rows, "%.4f", header=header, comments="")


if __name__ == "__main__":
    write_takes(sys.argv[1])

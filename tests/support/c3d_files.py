"""Writes C3D files byte by byte, so that a test controls each field."""

import struct

import numpy as np

PROCESSOR_TYPES = {"Intel": 84, "DEC": 85, "MIPS": 86}


def encode_floats(values, processor):
    values = np.asarray(values, np.float32).ravel()
    if processor == "DEC":  # The exponent's bias is 2 higher, and the 16-bit words are swapped.
        return (4 * values).astype("<f4").view("<u2").reshape(-1, 2)[:, ::-1].tobytes()
    return values.astype(">f4" if processor == "MIPS" else "<f4").tobytes()


def encode_integers(values, processor):
    return np.asarray(values).astype(">i2" if processor == "MIPS" else "<i2").tobytes()


def encode_parameter(value, processor):
    array = np.asarray(value)
    if array.dtype.kind == "U":
        width = array.itemsize // 4
        element_size, dimensions = -1, (width, *array.shape)
        data = "".join(text.ljust(width) for text in array.ravel()).encode()
    elif array.dtype.kind == "f":
        element_size, dimensions, data = 4, array.shape, encode_floats(array, processor)
    else:
        element_size, dimensions, data = 2, array.shape, encode_integers(array, processor)
    return struct.pack("bB", element_size, len(dimensions)) + bytes(dimensions) + data


def encode_parameter_section(parameters, processor):
    groups = sorted({key.partition(":")[0] for key in parameters})
    records = [(-1 - index, group, b"") for index, group in enumerate(groups)] + [
        (1 + groups.index(key.split(":")[0]), key.split(":")[1], encode_parameter(value, processor))
        for key, value in parameters.items()
        if value is not None
    ]
    body = b"".join(
        struct.pack("bb", len(name), group_id)
        + name.encode()
        + encode_integers(len(data) + 3, processor)
        + data
        + bytes(1)
        for group_id, name, data in records
    )
    block_count = 1 + (len(body) + 5) // 512
    return (bytes([1, 80, block_count, PROCESSOR_TYPES[processor]]) + body).ljust(
        512 * block_count, b"\0"
    )


def write_c3d(
    path, points, names, parameters=(), *, processor="Intel", scale=-1.0, analog_count=0, **header
):
    """Writes ``(frames, markers, 3)`` at 100 Hz. NaN is a missing sample, and None omits a key."""
    frame_count, marker_count = min(len(points), 65_535), points.shape[1]
    defaults = {
        "POINT:USED": marker_count, "POINT:FRAMES": frame_count, "POINT:SCALE": scale,
        "POINT:RATE": 100.0, "POINT:UNITS": "mm", "POINT:LABELS": names[:255],
        "POINT:LABELS2": names[255:] or None, "ANALOG:USED": analog_count, "ANALOG:RATE": 100.0,
    }  # fmt: skip
    section = encode_parameter_section(defaults | dict(parameters), processor)
    counts = [marker_count, header.get("header_analog_count", analog_count)]
    first_block = (
        bytes([2, 80])
        + encode_integers([*counts, *header.get("header_range", (1, frame_count)), 0], processor)
        + encode_floats(scale, processor)
        + encode_integers([2 + len(section) // 512, 1], processor)
        + encode_floats(100, processor)
    )
    residuals = np.where(np.isnan(points[..., :1]), -1, 1)
    words = np.concatenate([np.nan_to_num(points, nan=9) / abs(scale), residuals], axis=2)
    words = np.pad(words.reshape(len(points), -1), ((0, 0), (0, analog_count)), constant_values=7)
    data = (
        encode_floats(words, processor) if scale < 0 else encode_integers(words.round(), processor)
    )
    path.write_bytes(first_block.ljust(512, b"\0") + section + data + bytes(-len(data) % 512))
    return path

"""nvcc lets kernels call any constexpr function of the standard library, but compiles those that
rest on a host builtin, such as std::countr_zero, to wrong code without a warning. The emulation
cannot show that, so kernels may use only the names below."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
INCLUDE_DIRECTORIES = [ROOT / "cuda", ROOT / "cpp" / "src", ROOT / "cpp" / "include"]

TYPES_AND_TRAITS = (
    r"size_t|u?int\d+_t|is_\w+_v|conditional_t|integral_constant|(make_)?integer_sequence"
)
CUDA_MATH = "acos|asin|atan2|cbrt|ceil|cos|exp|fabs|floor|fma|hypot|log|pow|remainder|sin|sqrt"
CONSTEXPR_FUNCTIONS = "bit_cast|max|min"


def collect_sources(path, sources):
    """Adds the file and the project headers that nvcc reads with it."""
    sources[path] = re.sub(r"//.*", "", path.read_text())
    for name in re.findall(r'#include "(.+)"', sources[path]):
        (header,) = (root / name for root in INCLUDE_DIRECTORIES if (root / name).exists())
        if header not in sources and "emulation" not in header.parts:
            collect_sources(header, sources)


def test_kernels_use_only_library_names_that_work_on_a_gpu():
    sources = {}
    for kernel in (ROOT / "cuda" / "kernels").glob("*.cu"):
        collect_sources(kernel, sources)
    assert ROOT / "cpp" / "src" / "arithmetic" / "windows.hpp" in sources
    unchecked = {
        f"{path.name}: std::{name}"
        for path, text in sources.items()
        for name in re.findall(r"std::(\w+)", text)
        if not re.fullmatch(f"{TYPES_AND_TRAITS}|{CUDA_MATH}|{CONSTEXPR_FUNCTIONS}", name)
    }
    assert not unchecked

"""The roles of common column headings."""

import re
from enum import StrEnum


class Role(StrEnum):
    """The purpose of a column. ID, TIME and LABEL equal the names of ``read``'s parameters."""

    ID = "id"
    TRIAL = "trial"  # Distinguishes the curves of one id.
    TIME = "time"
    # These three are the time only in a table without a TIME column.
    CALENDAR = "calendar"
    SPECTRAL = "spectral"
    GRID = "grid"  # Either the argument of a function or a measurement.
    ORDER = "order"
    LABEL = "label"
    COUNTER = "counter"
    # These two are values only in a table without other values.
    AUXILIARY = "auxiliary"
    TOTAL = "total"
    X = "x"
    Y = "y"
    Z = "z"
    IGNORED = "ignored"


AXIS_ROLES = (Role.X, Role.Y, Role.Z)
LATITUDE_WORDS = frozenset(("lat", "latitude"))
LONGITUDE_WORDS = frozenset(("lon", "long", "lng", "longitude"))
_HEADINGS_BY_ROLE = {
    Role.ID: "id name curve specimen subject individual track series shape outline contour file "
    "filename image sample station patient",
    Role.TRIAL: "trial rep replicate repetition repeat run session attempt sweep",
    Role.TIME: "t time date datetime timestamp age year day days hour hours minutes seconds",
    Role.CALENDAR: "week weeks wk month months years quarter visit timepoint epoch iteration doy",
    Role.SPECTRAL: "wavelength wavelengths wavenumber wavenumbers wave wl wvl lambda nm mz raman",
    Role.GRID: "frequency freq hz ppm energy depth dose percent elapsed grid argvals times minute "
    "min mins second sec secs ms hr hrs",
    Role.ORDER: "point coord vertex landmark order step frame",
    Role.LABEL: "label class species group category target",
    Role.COUNTER: "index row level unnamed",
    Role.AUXILIARY: "likelihood confidence conf visibility sex gender",
    Role.TOTAL: "total totals subtotal sum",
}
_ROLE_BY_HEADING = {
    word: role for role, words in _HEADINGS_BY_ROLE.items() for word in words.split()
}
ARGUMENT_ROLES = (Role.TIME, Role.CALENDAR, Role.SPECTRAL, Role.GRID)
_IDENTIFIER_SUFFIXES = ("id", "no", "nr", "num", "number", "index", "name")
_TIME_UNITS = ("s", "ms", "sec", "seconds", "h", "hours", "days", "years", "utc", "time", "stamp")
_UNIT = re.compile(r"[(\[].*[)\]]")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_NUMBERED_HEADING = re.compile(r"(\D*)(\d+(?:\.\d+)?)(\D*)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(
    rf"({'|'.join(_MONTHS)})(?:r?uary|ch|il|[ety]|ust|(?:t?em|o)ber)?", re.IGNORECASE | re.ASCII
)
_MAX_HEADING_LENGTH = 200


def split_heading(heading: str) -> list[str]:
    """The runs of letters and of digits in ``heading``, in lower case, without a bracketed unit."""
    spaced = _WORD_BOUNDARY.sub(" ", _UNIT.sub("", heading[:_MAX_HEADING_LENGTH]))
    return _WORD.findall(spaced.casefold())


def infer_role(heading: str) -> Role | None:
    """The role that ``heading`` names, or None."""
    words = split_heading(heading)
    if not heading or words[:1] == ["unnamed"]:
        return Role.COUNTER
    if not words or heading.replace(" ", "") in ("%T", "T%"):  # Transmittance.
        return None
    first_role, last_role = _ROLE_BY_HEADING.get(words[0]), _ROLE_BY_HEADING.get(words[-1])
    if len(words) == 1 and first_role:
        return first_role
    if len(words) == 2 and words[1] in _IDENTIFIER_SUFFIXES:
        return first_role or (Role.ID if words[1] in ("id", "name") else None)
    if words in (["m", "z"], ["cm", "1"], ["1", "cm"]) or (
        first_role == Role.SPECTRAL and words[-2:] == ["cm", "1"]
    ):
        return Role.SPECTRAL
    if any(word.isdecimal() for word in words):
        return None
    if len(words) == 2 and words[0] in ("t", "time", "date", "age") and words[1] in _TIME_UNITS:
        return Role.TIME
    if last_role == Role.AUXILIARY or words in (["grand", "total"], ["row", "total"]):
        return last_role
    if axis := next((axis for axis in AXIS_ROLES if axis in words), None):
        return axis
    if first_role == Role.SPECTRAL and words[0] != "wave":
        return first_role
    return Role.GRID if first_role in ARGUMENT_ROLES or last_role in ARGUMENT_ROLES else None


def are_similar_headings(first: str, second: str) -> bool:
    """Such as f1 and f2, or a and b."""
    numbered = [parse_numbered_heading(heading) for heading in (first, second)]
    if numbered[0] and numbered[1]:
        return numbered[0][0] == numbered[1][0]
    return len(first) == len(second) == 1


def parse_numbered_axis(heading: str) -> tuple[str, int] | None:
    """The axis and the point index of a heading such as x12 or 12_x."""
    words = sorted(split_heading(heading), key=str.isdecimal)
    if len(words) == 2 and words[0] in ("x", "y", "z") and words[1].isdecimal():
        return words[0], int(words[1])
    return None


def parse_numbered_heading(heading: str) -> tuple[str, float] | None:
    """The text and the number of a heading such as week12, 400 nm or March."""
    if month := _MONTH.fullmatch(heading):
        return "month", float(_MONTHS.index(month[1].casefold()) + 1)
    match = _NUMBERED_HEADING.fullmatch(_UNIT.sub("", heading[:_MAX_HEADING_LENGTH]))
    return None if match is None else ((match[1] + match[3]).strip(" _.-"), float(match[2]))

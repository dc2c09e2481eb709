"""One module for each command.

Each has ``add_parser(subparsers)``, which adds its parser and sets the default ``run_command``.
All are imported for ``--help``, so slow imports go inside that function.
"""

from . import align, compare, distances, geodesic, mean, nearest, register, train

COMMANDS = (align, compare, distances, geodesic, mean, nearest, register, train)

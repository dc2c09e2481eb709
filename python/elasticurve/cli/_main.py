"""Parses the command line, runs a command, and prints any error as one line."""

import argparse
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, override

from .._base.version import __version__
from .arguments import insert_default_width
from .commands import COMMANDS
from .output import print_notice

_INTERRUPTED_STATUS = 130  # 128 + SIGINT, as shells report it.
_BROKEN_PIPE_STATUS = 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Not a keyword argument, which Python 3.12 on GPU hosts would reject.
        self.suggest_on_error = True

    @override
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    args = build_parser().parse_args(insert_default_width(sys.argv[1:] if argv is None else argv))
    try:
        with warnings.catch_warnings(), _exit_on_sigterm():
            warnings.showwarning = _show_warning
            args.run_command(args)
            sys.stdout.flush()
    except KeyboardInterrupt:
        print_notice("elasticurve: interrupted")
        return _INTERRUPTED_STATUS
    except BrokenPipeError:
        # Otherwise the flush at interpreter exit raises the error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE_STATUS
    except (ValueError, TypeError, OSError, ImportError, MemoryError, RuntimeError) as error:
        message = _rewrite_options_as_flags(str(error) or type(error).__name__, args)
        print_notice(f"elasticurve: error: {message}")
        return 1
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="elasticurve",
        description="Elastic distances, matchings and geodesics between curves: outlines in "
        "images, tables, TPS files, storm tracks and motion capture.",
        epilog="Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(subparsers)
    return parser


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Converts SIGTERM to SystemExit, so that temporary output files are deleted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler or signal.SIG_DFL)


def _show_warning(message: Warning | str, *args: Any, **kwargs: Any) -> None:
    print_notice(f"elasticurve: warning: {message}")


def _rewrite_options_as_flags(message: str, args: argparse.Namespace) -> str:
    """Rewrites keywords in the library's messages, such as ``layout=``, as this command's flags."""

    def format_flag(match: re.Match[str]) -> str:
        flag = "--" + match[1].replace("_", "-")
        if match[1] in args and match[2] in ("True", "False"):
            return flag if match[2] == "True" else "--no-" + flag[2:]
        return f"{flag}{' ' if match[2] else ''}{match[2]}" if match[1] in args else match[0]

    return re.sub(r'(?<= )([a-z_]+)=("[^"]*"|True|False|(?=[\s,;)]|$))', format_flag, message)

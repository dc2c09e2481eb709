import errno
import os
import signal
import subprocess
import sys

import pytest

from elasticurve._base.atomic_write import write_atomically


def write_text(path, text="new"):
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text)


def test_next_write_deletes_the_output_of_a_killed_process(tmp_path):
    script = (
        "import os, signal\n"
        "from elasticurve._base.atomic_write import write_atomically\n"
        "with write_atomically('killed.csv') as path:\n"
        "    path.write_text('partial')\n"
        "    os.kill(os.getpid(), signal.SIGKILL)"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    )
    assert list(tmp_path.glob(".*/killed.csv"))
    write_text(tmp_path / "other.csv")
    assert os.listdir(tmp_path) == ["other.csv"]


def test_active_writes_and_users_directories_are_kept(tmp_path):
    notes = tmp_path / ".writing-notes" / "notes.txt"
    notes.parent.mkdir()
    notes.write_text("notes")
    os.utime(notes.parent, (0, 0))
    with write_atomically(tmp_path / "outer.csv") as temporary_path:
        temporary_path.write_text("outer")
        write_text(tmp_path / "inner.csv")
    assert (tmp_path / "outer.csv").read_text() == "outer" and notes.exists()


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space"), OSError("0 written")])
def test_failed_write_names_the_file_and_keeps_the_old_one(error, tmp_path):
    write_text(path := tmp_path / "matrix.npy", "old")
    with pytest.raises(OSError, match=r"matrix\.npy") as error_info, write_atomically(path):
        raise error
    assert error_info.value.errno == error.errno
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["matrix.npy"]

import errno
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from city_sim.core.errors import InputError
from city_sim.files.folders import FolderInUseError, check_writable, claimed, temporary_scratch
from city_sim.files.writing import file_for_polars, in_plain_words, writing_to

HOLDER = """
import sys, tempfile
from pathlib import Path
from city_sim.files.folders import claimed, temporary_scratch

tempfile.tempdir, root = sys.argv[1], Path(sys.argv[1])
with claimed(root / "new") as beside, claimed(root / "old") as inside, temporary_scratch() as spill:
    for scratch in (beside, inside, spill):
        (scratch / "half").mkdir(parents=True)
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_claim_keeps_others_out_until_its_holder_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "old").mkdir()
    (tmp_path / "city-sim-mine").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as holder:
        assert holder.stdout.readline() == "held\n"
        (tmp_path / "new").mkdir()  # as its first save would
        (tmp_path / "link").symlink_to(tmp_path / "old")
        for name in ("new", "old", "link"):
            with pytest.raises(FolderInUseError), claimed(tmp_path / name, wait_seconds=0):
                pass
        temporary_scratch().close()
        assert len(list(tmp_path.rglob("half"))) == 3
        holder.kill()
    with claimed(tmp_path / "old", wait_seconds=0):
        pass
    assert {path.name for path in tmp_path.rglob("*")} == {"new", "old", "link", "city-sim-mine"}


def test_checking_a_folder_makes_nothing_and_names_the_cause(tmp_path, monkeypatch):
    check_writable(tmp_path / "not" / "yet")
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file is a file"):
        check_writable(tmp_path / "file" / "below")

    def refuse(_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(InputError, match="out cannot be written: Permission denied"):
        check_writable(tmp_path / "out")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("write", [pl.DataFrame.write_parquet, pl.DataFrame.write_csv])
@pytest.mark.parametrize("shape", [(0, 400), (10_000, 1)])  # it fails in the footer, or the rows
def test_polars_on_a_full_disk_is_said_plainly(write, shape):
    full = pytest.raises(OSError, match="No space")
    with full as raised, writing_to(Path("out")), file_for_polars(Path("/dev/full")) as file:
        write(pl.DataFrame(np.ones(shape), orient="row"), file)
    assert in_plain_words(raised.value).startswith("The disk that holds out is full.")

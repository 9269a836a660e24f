"""Runs city-sim or its checks from a checkout, in a virtual environment that it makes itself.

python dev.py run oil_crisis     any city-sim command
python dev.py test [ARGS]        the tests; ARGS go to pytest
python dev.py lint               ruff, mypy and the import layers
python dev.py bench [ARGS]       the speed benchmark
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
OLDEST_PYTHON = (3, 11)

CHECKS = {
    "test": [[PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadfile"]],
    "lint": [
        [PYTHON, "-m", "ruff", "check", "."],
        [PYTHON, "-m", "ruff", "format", "--check", "."],
        [PYTHON, "-m", "mypy"],
        [str(PROGRAMS / "lint-imports")],
    ],
    "bench": [[PYTHON, "benchmarks/throughput.py"]],
}


def install(extra: str) -> None:
    """Installs the project with one of its extras, unless this pyproject.toml already was."""
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}.toml"
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed-*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable"]
    if subprocess.call([*pip, f".[{extra}]" if extra else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed; pip's message is above.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("city_sim needs Python 3.11 or later.")
    if not arguments or arguments[0] not in CHECKS:
        install("")
        return subprocess.call([PYTHON, "-m", "city_sim", *arguments])
    install(arguments[0])
    # Notebook tests start a kernel called "python", which must be this environment's.
    variables = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    statuses = [
        subprocess.call([*command, *arguments[1:]], cwd=ROOT, env=variables)
        for command in CHECKS[arguments[0]]
    ]
    return next(filter(None, statuses), 0)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

"""Runs city-sim or its checks from a checkout, in a virtual environment that it makes itself.

python dev.py run oil_crisis      any city-sim command
python dev.py notebooks           the lessons, in JupyterLab
python dev.py outputs [NAMES]     runs the lessons, and saves them with their outputs
python dev.py test [ARGS]         the tests and the lessons; ARGS go to pytest
python dev.py lint                ruff, mypy and the import layers
python dev.py wheel               builds a wheel, and runs it from a clean install
python dev.py oldest [ARGS]       the tests, with each library at its lower bound
python dev.py bench NAME [ARGS]   one of benchmarks/
"""

import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS_FOLDER = "Scripts" if os.name == "nt" else "bin"
PROGRAMS = ENVIRONMENT / PROGRAMS_FOLDER
PYTHON = str(PROGRAMS / "python")
PIP = ["-m", "pip", "--quiet", "--disable-pip-version-check"]
OLDEST_PYTHON = (3, 11)
OLDEST_EXTRAS = ("notebook", "tuning", "cluster", "web", "view", "test")

TASKS = {
    "test": [[PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadfile", "--no-loadscope-reorder"]],
    "lint": [
        [PYTHON, "-m", "ruff", "check", "."],
        [PYTHON, "-m", "ruff", "format", "--check", "."],
        [PYTHON, "-m", "mypy"],
        [str(PROGRAMS / "lint-imports")],
    ],
    "notebooks": [[PYTHON, "-m", "jupyterlab", "notebooks"]],
    "outputs": [[PYTHON, "notebooks/save_outputs.py"]],
}
EXTRAS = {
    "test": "test",
    "lint": "lint",
    "bench": "bench",
    "notebooks": "notebook",
    "outputs": "test",
    "serve": "web",
    "view": "view",
    "sweep": "tuning",
    "calibrate": "tuning",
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
    command = [PYTHON, *PIP, "install", "--editable", f".[{extra}]" if extra else "."]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed; pip's message is above.")
    stamp.write_bytes(wanted)


def modules_left_out(wheel: Path) -> list[str]:
    modules = {each.relative_to(ROOT).as_posix() for each in ROOT.glob("city_sim/**/*.py")}
    with zipfile.ZipFile(wheel) as packed:
        return sorted(modules - set(packed.namelist()))


def check_wheel() -> int:
    """Runs a small town uncompiled: this checks what is packed and declared, not the rules."""
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(Path(scratch, "env"), with_pip=True, symlinks=os.name != "nt")
        python, city_sim = (
            Path(scratch, "env", PROGRAMS_FOLDER, name) for name in ("python", "city-sim")
        )
        variables = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": ""}

        def run(*command: str | Path) -> None:
            done = subprocess.run(
                command, cwd=scratch, env=variables, capture_output=True, text=True
            )
            if done.returncode:
                sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")

        run(python, *PIP, "wheel", "--no-deps", ROOT)
        (wheel,) = Path(scratch).glob("*.whl")
        if left_out := modules_left_out(wheel):
            sys.exit(f"The wheel lacks {', '.join(left_out)}. Does .gitignore match them?")
        run(python, *PIP, "install", "--no-compile", wheel)
        run(city_sim, "init", "mine.toml")
        run(city_sim, "run", "oil_crisis", "--months", "2", "--set", "city.residents=200")
        run(city_sim, "plan", "boards")
    print("The wheel installs and runs.")
    return 0


def check_oldest(arguments: list[str]) -> int:
    """Bounds are installed exactly, so one that cannot be installed beside the others fails too."""
    import tomllib  # after the check of Python's version

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    wanted = project["dependencies"] + [each for name in OLDEST_EXTRAS for each in extras[name]]
    pins = [each.replace(">=", "==") for each in wanted if not each.startswith("city-sim")]
    folder = ENVIRONMENT / "oldest"
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    python = str(folder / PROGRAMS_FOLDER / "python")
    if subprocess.call([python, *PIP, "install", "--editable", ".", *pins], cwd=ROOT):
        sys.exit("The lower bounds cannot be installed together; pip's message is above.")
    # Old libraries warn about their newer neighbours, which is no fault of ours.
    tests = [python, "-m", "pytest", "-W", "default", *arguments]
    return subprocess.call(tests, cwd=ROOT, env=with_programs_of(folder))


def with_programs_of(environment: Path) -> dict[str, str]:
    """Notebooks start a kernel called "python", which must be this environment's."""
    programs = environment / PROGRAMS_FOLDER
    return os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ.get('PATH', '')}"}


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("city_sim needs Python 3.11 or later.")
    task, *rest = arguments or [""]
    if task == "wheel":
        return check_wheel()
    if task == "oldest":
        return check_oldest(rest)
    commands = TASKS.get(task)
    if task == "bench":
        script = f"benchmarks/{rest.pop(0) if rest else 'throughput'}.py"
        commands = [[PYTHON, script]]
    install(EXTRAS.get(task, ""))
    if commands is None:
        return subprocess.call([PYTHON, "-m", "city_sim", *arguments])
    if task == "test":  # which start many interpreters, and these may not write bytecode themselves
        subprocess.call([PYTHON, "-m", "compileall", "-qq", "city_sim"], cwd=ROOT)
    variables = with_programs_of(ENVIRONMENT)
    statuses = [subprocess.call([*command, *rest], cwd=ROOT, env=variables) for command in commands]
    return next(filter(None, statuses), 0)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

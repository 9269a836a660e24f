"""The notebooks run, and can be read as they are committed."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
MOST_SECONDS_A_CELL = 900
MOST_BYTES = 300_000
MACHINE_PATH = re.compile(r"(?<![\w.<])/(home|Users|root|tmp|var|usr)/|\b[A-Z]:\\\\|site-packages")

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def cells_of(path):
    return json.loads(path.read_bytes())["cells"]


@pytest.fixture(scope="module")
def run_cells():
    """One Jupyter kernel serves all, to import and load the model once. Each gets no names."""
    client = NotebookClient(new_notebook(), kernel_name="python3", timeout=MOST_SECONDS_A_CELL)

    def run(cells):
        client.nb.cells = [new_code_cell("%reset -f"), *cells]
        for at, cell in enumerate(client.nb.cells):
            client.execute_cell(cell, at)
        # A figure that cannot be drawn shows an error, but does not fail its cell.
        outputs = [output for cell in client.nb.cells for output in cell.get("outputs", [])]
        assert [output for output in outputs if output.output_type == "error"] == []

    with client.setup_kernel(cwd=FOLDER):
        run([new_code_cell("import gc; gc.set_threshold(100_000)")])  # as in conftest.py
        yield run


def test_a_name_from_an_earlier_notebook_fails_a_later_one(run_cells):
    run_cells([new_code_cell("city = 1")])
    with pytest.raises(CellExecutionError, match="NameError"):
        run_cells([new_code_cell("city")])


@each_notebook
def test_it_runs(path, run_cells):
    run_cells(nbformat.read(path, as_version=4).cells)


@each_notebook
def test_it_is_saved_with_the_outputs_of_one_clean_run(path):
    code = [cell for cell in cells_of(path) if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell["outputs"]]
    counts = [cell["execution_count"] for cell in code]
    assert counts == [*range(1, len(code) + 1)], f"run dev.py outputs {path.stem}"
    assert outputs
    assert "error" not in {output["output_type"] for output in outputs}
    for output in outputs:
        output.get("data", {}).pop("image/png", None)
    assert not MACHINE_PATH.search(json.dumps(outputs))
    assert path.stat().st_size <= MOST_BYTES


@each_notebook
def test_it_ends_with_exercises(path):
    last = cells_of(path)[-1]
    assert last["cell_type"] == "markdown"
    assert re.search(r"^## Exercises?\n\n\S", "".join(last["source"]), re.MULTILINE)

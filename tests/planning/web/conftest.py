import pytest

from tests.planning.web.driving import SEED, SMALL_BOARD, serving


@pytest.fixture
def small_board(tmp_path):
    path = tmp_path / "small.toml"
    path.write_text(SMALL_BOARD)
    return str(path)


@pytest.fixture
def alone(tmp_path):
    with serving(tmp_path / "games", seed=SEED) as served:
        yield served


@pytest.fixture
def lesson(tmp_path, small_board):
    with serving(tmp_path / "class", 3, board=small_board, seed=SEED) as served:
        yield served

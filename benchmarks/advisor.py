"""Each bot's mean score over many seeds, and its CPU time for a game.

By default the board is Path to Zero's US_setup.yml with its own data, from the folder that
CITY_SIM_REFERENCE names. Only the first game's time is of a cold start: a bot remembers its answer
to a position, and every game opens with the same one.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from statistics import mean, stdev

from city_sim.planning.bots.playing import play_bot
from city_sim.planning.game import new_game

TARGET_SCORE = 73


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--board", help="another board, for which there is no target")
    parser.add_argument("--data", help="that board's data")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--bots", nargs="+", default=["random", "greedy", "advisor"])
    options = parser.parse_args()
    board, data = options.board, options.data
    if not board:
        if "CITY_SIM_REFERENCE" not in os.environ:
            sys.exit(
                "Set CITY_SIM_REFERENCE to the folder of Path to Zero's files, or give --board."
            )
        folder = Path(os.environ["CITY_SIM_REFERENCE"], "planning")
        board, data = folder / "boards/US_setup.yml", folder / "years"
    opening = new_game(board, data=data)
    play_bot(opening, effort=0.001)  # compiles the kernels
    print(
        f"{opening.board.name}: {options.seeds} seeds, of {opening.view()['perfect_score']} points"
    )
    for bot in options.bots:
        scores, seconds = [], []
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            start = time.process_time()
            scores.append(play_bot(opening.restart(seed), bot).score)
            seconds.append(time.process_time() - start)
        print(
            f"{bot:8} mean {mean(scores):.2f} (standard error "
            f"{stdev(scores) / len(scores) ** 0.5:.2f}), from {min(scores)} to {max(scores)}; "
            f"first game {seconds[0]:.1f} CPU s, mean {mean(seconds):.1f}",
            flush=True,
        )
        if bot == "advisor" and not options.board and mean(scores) < TARGET_SCORE:
            sys.exit(f"The advisor is short of {TARGET_SCORE}.")


if __name__ == "__main__":
    main()

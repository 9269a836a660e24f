"""Small studies for tests."""

TINY = """
[set]
months = 1
"city.residents" = 100
"""
# An order so dear that the ledger refuses it: valid as a scenario, but its run fails.
RUINOUS_COUNT = 100_000
ORDER = """
[[set.events]]
on = 2027-01-05
kind = "build"
bond = true
building = { kind = "transmission_tower", count = 0, cost_usd = 1e12 }
"""


def study(folder, top="", vary="", fixed=TINY, name="study.toml"):
    path = folder / name
    path.write_text(f"{top}\n{fixed}\n" + (f"[vary]\n{vary}\n" if vary else ""), encoding="utf-8")
    return path


def finished(folder):
    """Each stored run, with what would change if it were written again."""
    files = folder.glob("finished/[!.]*.json")
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}

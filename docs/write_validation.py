"""Writes a validation's tally, misses and tables into validation.md, and its tally into the README.

city-sim validate --json > runs/validation.json
python docs/write_validation.py runs/validation.json
"""

import json
import re
import sys
import textwrap
from pathlib import Path

from city_sim.studies.validation import report
from city_sim.studies.validation.replicates import TOWNS
from city_sim.studies.validation.running import ValidationPlan
from city_sim.studies.validation.verdicts import Validation

PAGES = (Path(__file__).with_name("validation.md"), Path(__file__).parents[1] / "README.md")


def parts(validation: Validation) -> dict[str, str]:
    seeds, misses, tables = validation.seeds, [], []
    tally = " ".join([f"Seeds {seeds[0]} to {seeds[-1]}.", *report.tally_sentences(validation)])
    for town in validation.towns:
        own = [f"- {report.miss_sentence(each)}" for each in validation.misses if each.town == town]
        misses += [f"### Misses in `{town}`", "\n".join(own) or "None."]
    for title, (heading, *rows) in report.tables(validation).items():
        lines = [f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows)]
        tables += [f"### {title}", "\n".join(lines).replace("| MISS |", "| **miss** |")]
    return {
        "tally": textwrap.fill(tally, 100),
        "misses": "\n\n".join(misses),
        "tables": "\n\n".join(tables),
    }


def filled(page: str, validation: Validation) -> str:
    """Replaces what stands between `<!-- NAME -->` and `<!-- end -->`, keeping the indent."""
    written = parts(validation)

    def fill(found: re.Match[str]) -> str:
        text = f"<!-- {found[2]} -->\n{written[found[2]]}\n<!-- end -->"
        return textwrap.indent(text, found[1])

    return re.sub(rf"(?ms)^( *)<!-- ({'|'.join(written)}) -->.*?<!-- end -->", fill, page)


if __name__ == "__main__":
    result = report.from_json(json.loads(Path(sys.argv[1]).read_bytes()))
    if len(result.verdicts) != len(ValidationPlan(TOWNS, result.seeds).targets):
        sys.exit("That result does not cover today's targets, so the page would hide misses.")
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8"), result), encoding="utf-8")

"""The commands that read a finished run: report, explain, hours and export."""

import sys
from contextlib import nullcontext
from pathlib import Path

from city_sim.cli.own_code import Files, code_from, used_by
from city_sim.cli.printing import print_wrapped
from city_sim.core.errors import InputError
from city_sim.files.folders import check_writable, claimed
from city_sim.files.text import folded
from city_sim.files.writing import write_csv, write_text
from city_sim.results.folders.exports import EXPORT_FOLDER, note_exports
from city_sim.results.folders.reading import StoredRun
from city_sim.results.folders.swap import REPORT_FILE
from city_sim.scenario.scenario import Scenario


def write_report(folder: Path, out: Path | None, force: bool) -> None:
    from city_sim.results.report.render import render_report
    from city_sim.studies.folders.manifest import STUDY_FILE

    if (folder / STUDY_FILE).is_file():
        _write_study_report(folder, out, force)
        return
    run, path = StoredRun(folder), out or folder / REPORT_FILE
    results = run.results()
    _make_way([path], force or not out)
    with run.unchanged():  # or the new run would be left with the old one's report
        page = render_report(results)
    write_text(path, page)
    print(f"Report: {path}")


def _write_study_report(folder: Path, out: Path | None, force: bool) -> None:
    from city_sim.studies.folders import manifest, reading
    from city_sim.studies.reporting import reports

    path = out or folder / REPORT_FILE
    with nullcontext() if out else claimed(folder):  # or a new study could get the old one's report
        found, facts = reading.load_study(folder), manifest.read(folder)
        if not (out or force) and facts and facts.context is None and path.exists():
            print("Its own report is kept: an earlier version wrote it. --force writes it again.")
        else:
            _make_way([path], force or not out)
            reports.write_report(found, path)
    print(f"Report: {path}")


def print_story(folder: Path, kind: str, agent_id: int, rule_files: Files) -> None:
    from city_sim.simulation.city import City, city_with
    from city_sim.simulation.research.replay import tell_story

    run = StoredRun(folder)

    def replay(scenario: Scenario) -> City:
        print("It was not followed, so the run is being replayed to trace it.", file=sys.stderr)
        return city_with(code, code.switched_on(scenario))

    try:
        code, can_replay = used_by(run, code_from(rule_files)), True
    except InputError:
        if rule_files:
            raise
        can_replay = False  # what the tables hold needs no code
    history = tell_story(run.results(), folded(kind), agent_id, replay if can_replay else None)
    print(history.title)
    for on, _, text in history.events.rows():
        print_wrapped(f"{on}  {text}", indent=0, hang=len(f"{on}  "))


def write_hours(
    folder: Path,
    kind: str,
    agent_id: int,
    year: int | None,
    out: Path | None,
    force: bool,
    rule_files: Files,
) -> None:
    from city_sim.simulation.city import city_with
    from city_sim.simulation.research.own_hours import metered_hours

    run, kind = StoredRun(folder), folded(kind)
    code, path = used_by(run, code_from(rule_files)), out or Path(f"{kind}-{agent_id}.csv")
    _make_way([path], force)
    print("The run is being replayed to read the meter.", file=sys.stderr)
    hours = metered_hours(
        run.results(), kind, agent_id, lambda scenario: city_with(code, code.switched_on(scenario))
    )
    years = hours["time"].dt.year()
    if year is not None:
        if year not in years:
            raise InputError(f"--year {year}: its meter ran from {years[0]} to {years[-1]}.")
        hours = hours.filter(years == year)
    write_csv(hours.with_columns(hours["time"].dt.strftime("%Y-%m-%d %H:%M")), path)
    print(f"Wrote {hours.height:,} hours, {hours['kwh'].sum():,.0f} kWh in all, to {path}")


def export_tables(folder: Path, file_format: str, out: Path | None, force: bool) -> None:
    if folded(file_format) != "csv":
        raise InputError(
            f"--format {file_format}: the one format is csv. The folder holds Parquet."
        )
    run, out = StoredRun(folder), out or folder / EXPORT_FOLDER
    results = run.results()
    paths = {name: out / f"{name}.csv" for name in results.table_names}
    _make_way(list(paths.values()), force)
    with run.unchanged():
        for name, path in paths.items():
            write_csv(getattr(results, name), path)
    if out.resolve() == (folder / EXPORT_FOLDER).resolve():
        note_exports(folder, list(paths.values()))
    print(f"Wrote {len(paths)} tables to {out}")


def _make_way(paths: list[Path], force: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        if path.exists() and not force:
            raise InputError(f"{path} already exists. Add --force to replace it.")
    check_writable(paths[0].parent)
    paths[0].parent.mkdir(parents=True, exist_ok=True)

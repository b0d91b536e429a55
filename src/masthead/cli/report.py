"""masthead report"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from masthead.cli.terminal import print_table, printable

if TYPE_CHECKING:
    from masthead.inspection.results import Inspection

_MOST_ROWS = 15


def report(
    voyages: Annotated[
        list[Path], typer.Argument(metavar="VOYAGE...", help="Of one waterway; or folders that hold them.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default `report`, in the newest voyage.")
    ] = None,
    mission: Annotated[
        Path | None, typer.Option(metavar="FILE", help="GeoJSON. By default the one given to `run`.")
    ] = None,
    rules: Annotated[
        Path | None, typer.Option(metavar="FILE", help="TOML: classes, the risk table and limits.")
    ] = None,
    language: Annotated[Literal["en", "zh"], typer.Option(help="Of the page.")] = "en",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Write an inspection report: one HTML file, with GeoJSON and CSV beside it."""
    from masthead.inspection.mission import read_mission
    from masthead.inspection.rules import read_rules
    from masthead.inspection.waterway import inspect
    from masthead.report.exports import records_of
    from masthead.report.files import write_report

    inspection = inspect(voyages, read_mission(mission) if mission else None, read_rules(rules))
    page = write_report(inspection, out, language)
    if not as_json:
        print_summary(inspection, page)
        return
    summary = {
        "report": str(page),
        "safety": inspection.safety,
        "risk": inspection.risk,
        "seen_share": inspection.seen_share,
        "whole": inspection.patrols[-1].is_whole,
        "not_checked": inspection.patrols[-1].gaps,
        "findings": records_of(inspection, language),
    }
    print(json.dumps(summary))


def print_summary(inspection: Inspection, page: Path) -> None:
    from masthead.report.figures import Figures
    from masthead.report.words import words

    said, say, latest = words("en"), Figures("en"), inspection.patrols[-1]
    found = [finding for finding in inspection.findings if finding.is_open]
    rows = [
        (
            n,
            said["hazard"][f.hazard],
            f.name or "",
            say.place(f.place) if f.place else "",
            f.change or "",
            f.level,
        )
        for n, f in enumerate(found[:_MOST_ROWS], 1)
    ]
    if rows:
        print_table(["no.", "finding", "name", "place", "change", "risk"], rows, 6)
        print()
    print(
        f"Open findings: {len(found)}"
        + (f", of which these are the worst {len(rows)}" * (len(found) > len(rows)))
    )
    print(
        f"Safety level: {said['safety'][inspection.safety]}. Water seen: {say.share(inspection.seen_share)}"
    )
    if latest.gaps:
        print("Not checked:", ", ".join(said["hazard"][hazard].lower() for hazard in latest.gaps))
    if not latest.is_whole:
        print(said["summary"]["cut_short"])
    print("Report:", printable(str(page)))

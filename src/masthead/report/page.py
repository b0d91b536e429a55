"""An inspection as one HTML file that needs no other."""

import base64
import hashlib
from datetime import UTC, datetime
from importlib.metadata import version

from markupsafe import Markup

from masthead.inspection.pictures import pictures_of
from masthead.inspection.results import Inspection
from masthead.inspection.rules import HAZARDS, LEVELS
from masthead.report.chart import chart_of
from masthead.report.figures import Figures
from masthead.report.markup import STATIC, render
from masthead.report.tallies import tallies_of
from masthead.report.views import sheets_of, view_of

MOST_PICTURES, MOST_PICTURE_BYTES = 600, 24_000_000  # Base64 adds a third


def page_html(inspection: Inspection, language: str = "en") -> str:
    """Times are in this computer's zone, as it was at the latest patrol."""
    latest = inspection.patrols[-1]
    moment = datetime.now(UTC) if latest.began is None else datetime.fromtimestamp(latest.began, UTC)
    local = moment.astimezone()
    chart = chart_of(inspection, language)
    sheets = sheets_of(inspection, view_of(chart.shapes)) if chart else []
    style, script = (
        "".join((STATIC / f"{name}.{kind}").read_text("utf-8") for name in ("chart", "report"))
        for kind in ("css", "js")
    )
    values = {
        "inspection": inspection,
        "latest": latest,
        "tallies": tallies_of(inspection),
        "pictures": _pictures(inspection),
        "chart": chart and Markup(chart.svg()),
        "sheets": [(run, Markup(chart.svg(view, f"sheet{run[0].number}"))) for run, view in sheets if chart],
        "say": Figures(language, local.tzinfo),
        "zone": f"UTC{local:%:z}".removesuffix("+00:00"),
        "hazards": HAZARDS,
        "levels": LEVELS[::-1],
        "version": version("masthead"),
        "style": Markup(style),
        "script": Markup(script),
        "policy": f"default-src 'none'; img-src data:; style-src {_allowing(style)}; "
        f"script-src {_allowing(script)}; base-uri 'none'; form-action 'none'",
    }
    return render("report.html", language, values)


def _pictures(inspection: Inspection) -> list[str | None]:
    """Of the first findings, in Base64, as many as the bounds allow. None for one that has no picture."""
    pictures: list[str | None] = []
    count = size = 0
    for jpeg in pictures_of(finding.evidence[0] for finding in inspection.findings):
        count, size = count + bool(jpeg), size + len(jpeg or b"")
        if count > MOST_PICTURES or size > MOST_PICTURE_BYTES:
            break
        pictures.append(base64.b64encode(jpeg).decode() if jpeg else None)
    return pictures


def _allowing(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

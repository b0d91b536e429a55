"""The routes of past voyages: their findings, the verdicts on those, and what is handed on."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response

from masthead.console.archive import Archive
from masthead.console.pictures import Record
from masthead.console.replay import alerts_of, moment_at
from masthead.inspection.labels import export_labels
from masthead.inspection.pictures import pictures_of
from masthead.inspection.results import Finding
from masthead.inspection.reviews import Review, write_review
from masthead.report.chart import chart_svg, legend_html
from masthead.report.files import write_report
from masthead.report.words import words
from masthead.voyage.logged import open_voyage

# The report is one file with its scripts inside, so it gets an origin of its own, away from the console's.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-modals allow-downloads; default-src 'none'; script-src 'unsafe-inline';"
    " style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


def reviewing(archive: Archive) -> APIRouter:
    routes = APIRouter(prefix="/api/voyages")

    def finding_of(key: str, finding: str) -> Finding:
        for each in archive.inspection_of(key, afresh=False).findings:
            if each.id == finding:
                return each
        raise HTTPException(404, "This finding is no longer there; load the page again")

    def record_of(finding: Finding) -> Record:
        evidence = [each._asdict() | {"voyage": archive.key_of(each.voyage)} for each in finding.evidence]
        return finding.record() | {"evidence": evidence}

    @routes.get("")
    def listing() -> Response:
        return JSONResponse(archive.waterways())

    @routes.get("/{key}")
    def voyage(key: str) -> Response:
        inspection = archive.inspection_of(key)
        with open_voyage(archive.path_of(key)) as log:
            alerts = alerts_of(log)
        return JSONResponse(
            {
                "voyages": archive.siblings_of(key),
                "safety": inspection.safety,
                "seen_share": inspection.seen_share,
                "gaps": inspection.patrols[-1].gaps,
                "findings": [record_of(finding) for finding in inspection.findings],
                "alerts": alerts,
                "chart": chart_svg(inspection),
                "legend": legend_html(),
                "words": words("en"),
            }
        )

    @routes.get("/{key}/moment")
    def moment(key: str, seconds: Annotated[float, Query(allow_inf_nan=False)], camera: str) -> Response:
        plane = archive.inspection_of(key, afresh=False).plane
        return JSONResponse(moment_at(archive.path_of(key), seconds, camera, plane))

    @routes.get("/{key}/picture")
    def picture(key: str, finding: str) -> Response:
        if jpeg := next(filter(None, pictures_of(finding_of(key, finding).evidence)), None):
            return Response(jpeg, media_type="image/jpeg")
        raise HTTPException(404, "This finding has no picture")

    @routes.post("/{key}/review")
    def review(key: str, finding: str, verdict: Review) -> None:
        write_review(finding_of(key, finding).evidence, verdict)

    @routes.delete("/{key}/review")
    def take_back(key: str, finding: str) -> None:
        write_review(finding_of(key, finding).evidence, None)

    @routes.get("/{key}/report")
    def report(key: str, language: str = "en") -> Response:
        with TemporaryDirectory() as folder:
            page = write_report(archive.inspection_of(key), Path(folder, "report"), language).read_bytes()
        return HTMLResponse(page, headers={"content-security-policy": _REPORT_POLICY})

    @routes.get("/{key}/report.zip")
    def bundle(key: str, language: str = "en") -> Response:
        return _zipped("report", lambda folder: write_report(archive.inspection_of(key), folder, language))

    @routes.get("/{key}/labels.zip")
    def labels(key: str) -> Response:
        return _zipped("labels", lambda folder: export_labels(archive.paths_with(key), folder, archive.rules))

    return routes


def _zipped(name: str, write: Callable[[Path], object]) -> Response:
    temporary = TemporaryDirectory()
    try:
        write(folder := Path(temporary.name, name))
        file = shutil.make_archive(str(folder), "zip", temporary.name, name)
    except BaseException:
        temporary.cleanup()
        raise
    return FileResponse(file, filename=f"{name}.zip", background=BackgroundTask(temporary.cleanup))

"""The console as a web application."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from masthead import report
from masthead.console.adding import adding
from masthead.console.archive import Archive
from masthead.console.guard import STATIC, Access, Guard, refusal
from masthead.console.jobs import Jobs
from masthead.console.lookout import Lookout
from masthead.console.reviewing import reviewing
from masthead.errors import InputError


def console(
    archive: Archive, jobs: Jobs, lookout: Lookout | None, access: Access, video_bytes: float = 20e9
) -> ASGIApp:
    """`video_bytes` is the most that one upload may hold."""
    app = FastAPI(openapi_url=None)
    for error in (InputError, OSError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(error, _in_words)

    @app.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/api/live")
    def live(view: int | None = None, had: float = 0) -> Response:
        return JSONResponse(lookout.news(view, had) if lookout else {"state": "none"})

    app.include_router(reviewing(archive))
    app.include_router(adding(jobs, archive, video_bytes))
    app.mount("/static/report", StaticFiles(directory=Path(report.__file__).with_name("static")))
    app.mount("/static", StaticFiles(directory=STATIC))
    return Guard(app, access)


def _in_words(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return refusal(422, f"{fault['loc'][-1]}: {fault['msg'].removeprefix('Value error, ')}")
    if isinstance(error, OSError):
        return refusal(500, f"The voyages' folder cannot be read or written: {error.strerror}")
    return refusal(400, str(error))

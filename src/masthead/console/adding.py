"""The routes by which a recording is added."""

import json
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Request
from starlette.concurrency import run_in_threadpool

from masthead.console.archive import Archive
from masthead.console.jobs import Job, Jobs, Settings
from masthead.console.pictures import Record
from masthead.console.uploads import Role, limits, plain_name, receive
from masthead.errors import InputError
from masthead.inspection.mission import read_mission


def adding(jobs: Jobs, archive: Archive, video_bytes: float) -> APIRouter:
    routes = APIRouter(prefix="/api/jobs")

    def found(key: str) -> Job:
        if not (job := jobs.all.get(key)):
            raise HTTPException(404, "This recording was cancelled, or the console has been restarted")
        return job

    def editable(key: str) -> Job:
        if (job := found(key)).state not in ("draft", "failed"):
            raise HTTPException(409, "This recording has been started already")
        return job

    Editable = Annotated[Job, Depends(editable)]  # noqa: N806

    @routes.get("")
    def listing() -> Record:
        rows = [
            job.record() | {"voyage": job.voyage and archive.key_of(job.voyage)}
            for job in list(jobs.all.values())
        ]
        return {"jobs": rows, "limits": limits(video_bytes)}

    @routes.post("")
    def add() -> Record:
        return jobs.add().record()

    @routes.delete("/{key}")
    def discard(key: str) -> None:
        jobs.discard(found(key))

    @routes.delete("/{key}/{role}")
    def remove(job: Editable, role: Role) -> None:
        if path := job.files.pop(role, None):
            path.unlink(missing_ok=True)

    @routes.put("/{key}/{role}")
    async def upload(
        job: Editable, role: Role, name: str, content_length: Annotated[int, Header()], request: Request
    ) -> None:
        remove(job, role)
        path = job.folder / role / plain_name(name, role)
        await receive(request.stream(), content_length, limits(video_bytes)[role], path)
        job.files[role] = path
        try:
            if role == "mission":  # now, and not after the long wait for a video
                await run_in_threadpool(read_mission, path)
        except InputError as error:
            raise InputError(job.plainly(str(error))) from None

    @routes.post("/{key}/mission")
    def borrow_mission(job: Editable, voyage: str) -> None:
        remove(job, "mission")
        (path := job.folder / "mission.geojson").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(archive.mission_of(voyage)))
        job.files["mission"] = path

    @routes.post("/{key}/start")
    def start(job: Editable, settings: Settings) -> None:
        jobs.start(job, settings)

    return routes

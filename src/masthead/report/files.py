"""Writing a report's files, over nothing but an earlier report's."""

import hashlib
import os
from contextlib import ExitStack
from pathlib import Path

from masthead.errors import InputError
from masthead.files import written_aside
from masthead.inspection.results import Inspection
from masthead.report.exports import coverage_geojson, findings_csv, findings_geojson, records_of
from masthead.report.page import page_html

PAGE = "report.html"
_RECEIPT = ".masthead-report"  # the digests of the files that were written here


def write_report(inspection: Inspection, folder: str | Path | None = None, language: str = "en") -> Path:
    """Gives the page's path. By default the folder is `report`, in the newest voyage.

    Raises InputError, and changes nothing, if a file is in the way: a stranger, or its own that was edited.
    """
    folder = inspection.patrols[-1].voyages[-1] / "report" if folder is None else Path(folder)
    records = records_of(inspection, language)
    texts = {
        PAGE: page_html(inspection, language),
        "findings.csv": findings_csv(records),
        "findings.geojson": findings_geojson(records),
        "coverage.geojson": coverage_geojson(inspection),
    }
    files = {folder / name: text.encode(errors="replace") for name, text in texts.items()}
    # The old digests stay, so that whichever files a kill leaves are still known.
    digests = [_own_digest(path) for path in files if os.path.lexists(path)]
    digests += map(_digest, files.values())
    files[folder / _RECEIPT] = "\n".join(digests).encode()
    if not os.access(next(each for each in (folder, *folder.absolute().parents) if each.exists()), os.W_OK):
        raise InputError(f"{folder}: cannot be written; give another --out")
    with ExitStack() as stack:  # all are written before any is renamed, and the receipt is renamed first
        for path, content in files.items():
            stack.enter_context(written_aside(path)).write_bytes(content)
    return folder / PAGE


def _own_digest(path: Path) -> str:
    receipt = path.with_name(_RECEIPT)
    if receipt.is_file() and path.is_file() and not path.is_symlink():
        digest = _digest(path.read_bytes())
        if digest.encode() in receipt.read_bytes().split():
            return digest
    raise InputError(f"{path}: not written by masthead, or edited since; move it, or give another --out")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

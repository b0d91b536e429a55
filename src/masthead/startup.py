"""Settings for a process that is masthead's alone. As a library, it leaves its host's as they are."""

import os
import sys


def own_the_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin against inference
    # OpenVINO imports its model converter if it can, which is slow and of no use here.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

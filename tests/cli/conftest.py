import subprocess
import sys

import pytest


@pytest.fixture
def masthead(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "masthead", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in result.stderr
        return result

    return run

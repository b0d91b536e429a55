from contextlib import ExitStack, closing

import pytest
from browser import browser  # noqa: F401

from masthead.console.app import console
from masthead.console.archive import Archive
from masthead.console.guard import Access
from masthead.console.jobs import Jobs
from masthead.console.server import listen, serving, url_of


@pytest.fixture
def serve(tmp_path):
    """Starts a console on the folder `voyages`, and gives its address."""

    def start(lookout=None, token=None, **options):
        folder, listener = tmp_path / "voyages", stack.enter_context(listen("127.0.0.1", 0))
        jobs = stack.enter_context(closing(Jobs(folder, ["--fast"])))
        app = console(Archive(folder), jobs, lookout, Access(token), **options)
        stack.enter_context(serving(app, listener))
        return url_of(listener)

    with ExitStack() as stack:
        start.stop = stack.close
        yield start

import json
from contextlib import ExitStack, closing

import pytest
from rig import PATIENCE
from viewer_kit import Daemon, Socket

TABLET = {"width": 820, "height": 1180}


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def serve(opened):
    def start(*pieces, **options):
        daemon = Daemon(*pieces, **options)
        opened(daemon.viewer)
        return daemon

    return start


@pytest.fixture
def watch(opened):
    return lambda daemon, **setup: opened(Socket(daemon.viewer.url, **setup))


@pytest.fixture
def stand(browser, opened):
    """Opens the viewer in a tab. A script error, or anything that its policy blocks, fails the test."""
    errors = []

    def open_stand(url, size=TABLET, script="", layout="one", **settings):
        page = opened(browser.new_context(viewport=size, has_touch=True)).new_page()
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        stored = json.dumps(json.dumps({"layout": layout, **settings} if layout else settings))
        page.add_init_script(f"if (origin !== 'null') sessionStorage.follower ??= {stored}; {script}")
        page.goto(url)
        return page

    yield open_stand
    assert not errors

import io
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from nextterm.cli import main
from nextterm.long_integers import any_digits

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder with the real benchmark, which is no part of the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data is not here")
    return folder


@pytest.fixture(autouse=True, scope="session")
def long_integers():
    """Tests call inner functions, which rely on a public entry for this. test_long_integers.py does without."""
    with any_digits:
        yield


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    """No test sees or changes the user's index."""
    monkeypatch.setenv("NEXTTERM_HOME", str(tmp_path / "home"))


@pytest.fixture
def nextterm(capsys, monkeypatch):
    """Runs the command in this process, and gives its status, standard output and standard error."""

    def run(*args, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            main([str(arg) for arg in args])
            status = 0
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def server():
    """A web server on loopback. `server.pages` maps a path to its bytes; those in `server.cut` end early."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = served.pages.get(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            self.wfile.write((body or b"")[: len(body) // 2 if self.path in served.cut else None])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.pages, served.cut, served.url = {}, set(), f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()

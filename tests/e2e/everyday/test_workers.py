from http.server import HTTPServer, SimpleHTTPRequestHandler
from multiprocessing import Manager, Pool
from threading import Thread
from urllib.request import urlopen


def fetch(address, answers):
    with urlopen(address) as response:
        answers.append(response.read())


def test_a_worker_reaches_a_server(tmp_path, monkeypatch):
    (tmp_path / "page").write_text("served")
    monkeypatch.chdir(tmp_path)
    with Manager() as manager, Pool(1) as pool:
        answers = manager.list()
        with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
            Thread(target=server.handle_request, daemon=True).start()
            pool.apply(fetch, (f"http://localhost:{server.server_port}/page", answers))
        assert list(answers) == [b"served"]

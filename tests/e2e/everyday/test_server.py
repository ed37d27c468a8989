from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from urllib.request import urlopen


def test_serves_this_file():
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        with urlopen(f"http://localhost:{server.server_port}/test_server.py") as response:
            assert b"test_serves_this_file" in response.read()

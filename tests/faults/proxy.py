"""A loopback proxy that can refuse, hang and come back."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from select import select
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    mode = "pass"

    def __init__(self, endpoint):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = ("127.0.0.1", urlsplit(endpoint).port)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as upstream:
            other_end = {self.request: upstream, upstream: self.request}
            for end in other_end:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for end in select(list(other_end), [], [])[0]:
                    while self.server.mode == "hang":
                        time.sleep(0.05)
                    if self.server.mode == "refuse" or not (data := end.recv(1 << 18)):
                        return
                    other_end[end].sendall(data)


@contextmanager
def proxy_to(endpoint):
    with Proxy(endpoint) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.mode = "refuse"
            proxy.shutdown()

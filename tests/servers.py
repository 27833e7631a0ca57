"""A file server on loopback that can be told to misbehave."""

import hashlib
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class FileServer(ThreadingHTTPServer):
    """Each request takes the next of `faults`: a status, "cut", "trickle", "html", "stall" or new content.

    `headers` go with every answer, and the ETag with those whose status is in `tagged`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.content, self.faults, self.starts, self.ranges = b"", [], [], True
        self.headers, self.tagged = {}, (200, 206)
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int):
            return self.send_error(fault)
        if fault == "stall":
            return time.sleep(1)
        if isinstance(fault, bytes):
            server.content = fault
        content = b"<!DOCTYPE html><html>Sign in</html>" if fault == "html" else server.content
        tag = f'"{hashlib.sha256(content).hexdigest()}"'
        resumes = server.ranges and "Range" in self.headers and self.headers.get("If-Range", tag) == tag
        start = int(self.headers["Range"][6:-1]) if resumes else 0
        server.starts.append(start)
        self.send_response(206 if resumes else 200)
        if (206 if resumes else 200) in server.tagged:
            self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(content) - start))
        if resumes:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.end_headers()
        end = {"cut": len(content) // 2, "trickle": start + len(content) // 20}.get(fault)
        self.wfile.write(content[start:end])

    def end_headers(self):
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, *_):
        pass

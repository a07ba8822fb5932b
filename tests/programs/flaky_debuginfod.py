"""usage: flaky_debuginfod.py FILE ANSWER...

Prints its port, and gives each request the next answer: an HTTP status with FILE, or silence.
"""
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

BODY = Path(sys.argv[1]).read_bytes()
ANSWERS = iter(sys.argv[2:])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        answer = next(ANSWERS)
        if answer == "silence":
            time.sleep(600)
        self.send_response(int(answer))
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(BODY)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()

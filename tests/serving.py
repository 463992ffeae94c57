"""For tests that talk to `s2learn serve` in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import httpx


class Server:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        parts = urlsplit(self.url)
        self.port, [self.token] = parts.port, parse_qs(parts.query)["token"]
        self.client = httpx.Client(
            base_url=f"http://{parts.netloc}",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=60,
            trust_env=False,
        )

    def call(self, path, body=None):
        reply = self.client.get(path) if body is None else self.client.post(path, json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()


@contextmanager
def serving(*arguments, program=("-m", "s2learn", "serve")):
    command = [sys.executable, *map(str, [*program, *arguments])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with (server := Server(process)).client:
                yield server
        finally:
            process.kill()

"""The starter project's web server, as a process of its own on loopback."""

import json
import os
import socket
import subprocess
import sys
import time

import httpx


class StarterServer:
    def __init__(self, project, *options, **environment):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.project, self.url = project, f"http://127.0.0.1:{port}"
        self.command = [sys.executable, "-m", "assistant", "--port", str(port), *options]
        unset = {"ASSISTANT_MODEL": "", "ASSISTANT_POSTGRES_URL": ""}
        self.environment = {**os.environ, **unset, **environment}
        self.log = project / f"{port}.log"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.project, env=self.environment, stdout=log, stderr=log
            )
        while True:
            assert self.process.poll() is None, self.log.read_text("utf-8")
            try:
                self.http.get("/")
                break
            except httpx.TransportError:
                time.sleep(0.1)
        self.tokens = json.loads((self.project / "data" / "tokens.json").read_bytes())
        return self

    def call(self, user, path, body=None):
        headers = {"Authorization": f"Bearer {self.tokens[user]}"}
        method = "POST" if body else "GET"
        return self.http.request(method, f"/api/{path}", json=body, headers=headers)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.http.close()
        self.process.terminate()
        self.process.wait(60)

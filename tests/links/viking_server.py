"""A real OpenViking server and its `ov`, from their own environment, with a stand-in for the embedder."""

import json
import subprocess
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

from tests.helpers import ROOT, lasting_port

PROGRAMS = ROOT / ".tools" / "openviking" / "bin"


class _Embedder(BaseHTTPRequestHandler):
    """Counts of hashed words are enough for `find` to rank."""

    def log_message(self, *_):
        pass

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        data = []
        for index, text in enumerate([texts] if isinstance(texts, str) else texts):
            vector = [0.001] * 64
            for word in text.lower().split():
                vector[zlib.crc32(word.encode()) % 64] += 1
            data.append({"object": "embedding", "index": index, "embedding": vector})
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        body = json.dumps({"object": "list", "model": "stub", "data": data, "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Viking:
    def __init__(self, home, url):
        self.home, self.url = home, url
        self.env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        self.env["OPENVIKING_CLI_CONFIG_FILE"] = str(home / "ovcli.conf")
        (home / "ovcli.conf").write_text(json.dumps({"url": url}))

    def ov(self, *words):
        for _ in range(60):
            done = subprocess.run([PROGRAMS / "ov", *words], env=self.env, capture_output=True, text=True)
            if "busy" not in done.stderr:
                break
            time.sleep(0.3)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, uri, text, *more):
        (file := self.home / "upload.md").write_bytes(text.encode())
        self.ov("write", uri, "--from-file", file, *more)


def _is_up(client, url):
    with suppress(httpx2.HTTPError):
        return client.get(f"{url}/health").is_success
    return False


@contextmanager
def running(home):
    if not (PROGRAMS / "ov").exists():
        pytest.skip("scripts/install-test-tools has not been run")
    port = lasting_port()
    viking = Viking(home, f"http://127.0.0.1:{port}")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Embedder) as embedder, (home / "log").open("w") as log:
        threading.Thread(target=embedder.serve_forever, args=(0.05,), daemon=True).start()
        dense = {
            "provider": "openai",
            "api_base": f"http://127.0.0.1:{embedder.server_port}/v1",
            "api_key": "x",
        }
        settings = {
            "storage": {"workspace": str(home / "data")},
            "server": {"host": "127.0.0.1", "port": port},
            "embedding": {"dense": dense | {"model": "stub", "dimension": 64}},
        }
        (home / "ov.conf").write_text(json.dumps(settings))
        command = [PROGRAMS / "openviking-server", "--config", home / "ov.conf"]
        with subprocess.Popen(command, env=viking.env, cwd=home, stdout=log, stderr=log) as server:
            try:
                # One client, since each new one loads all the certificates.
                with httpx2.Client(trust_env=False) as client:
                    while server.poll() is None and not _is_up(client, viking.url):
                        time.sleep(0.3)
                assert server.poll() is None, (home / "log").read_text()
                viking.ov("language", "en")
                yield viking
            finally:
                server.kill()
                embedder.shutdown()

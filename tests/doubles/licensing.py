"""Polar's three public endpoints on loopback, from its documented replies; and a keyring in memory."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "KD-1C285B2D-6CE6-4BC7-B8BE-ADB6A7E304DA"
BUYER = "buyer@example.invalid"


def error(status, name, detail):
    return status, {"error": name, "detail": detail}


class Keyring(dict):
    def __init__(self):
        self.failure, self.unlocked = None, threading.Event()
        self.unlocked.set()

    def get_password(self, service, name):
        self.unlocked.wait()
        if self.failure:
            raise self.failure
        return self.get(name)

    def set_password(self, service, name, secret):
        self[name] = secret

    def delete_password(self, service, name):
        del self[name]


class MockPolar(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.key, self.limit, self.expires_at = KEY, None, None
        self.activations, self.requests = set(), []
        # action -> (status, body), in place of the usual reply. None drops the connection.
        self.replies = {}
        ids = {"organization_id": str(uuid.uuid4()), "benefit_id": str(uuid.uuid4())}
        self.release = ids | {"url": f"http://127.0.0.1:{self.server_port}"}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, action, body):
        activation = body.get("activation_id")
        known = (body["key"], body["organization_id"]) == (self.key, self.release["organization_id"])
        if action in self.replies:
            return self.replies[action]
        if not known or activation not in (None, *self.activations):
            return error(404, "ResourceNotFound", "Not found")
        key = {"key": self.key, "status": "granted", "customer": {"email": BUYER}}
        key |= {"limit_activations": self.limit, "expires_at": self.expires_at}
        if action == "validate":
            return 200, key | {"activation": activation and {"id": activation}}
        if action == "deactivate":
            self.activations.remove(activation)
            return 204, b""
        if len(self.activations) >= self.limit:
            return error(403, "NotPermitted", "License key activation limit already reached")
        self.activations.add(activation := str(uuid.uuid4()))
        return 200, {"id": activation, "label": body["label"], "license_key": key}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        action = self.path.removeprefix("/v1/customer-portal/license-keys/")
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((action, body, dict(self.headers)))
        if reply := self.server.reply(action, body):
            data = reply[1] if isinstance(reply[1], bytes) else json.dumps(reply[1]).encode()
            self.send_response(reply[0])
            self.send_header("Content-Length", str(len(data)))
            if reply[0] == 429:
                self.send_header("Retry-After", "1800")
            self.end_headers()
            self.wfile.write(data)

"""A client for the daemon's web server."""
import http.client
import json
import socket
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from waiting import PATIENCE, free_port, wait_until


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Web:
    def __init__(self, thresher):
        self.link = thresher.run("web").stdout.strip()
        self.host, self.port = urlsplit(self.link).hostname, urlsplit(self.link).port
        self.token = self.link.split("#token=")[1]
        self.daemon = thresher.daemons[-1]

    @classmethod
    def serve(cls, thresher, **options):
        """Starts a daemon whose web server has a port of its own."""
        thresher.configure(web={"listen": free_port()})
        thresher.serve(**options)
        return cls(thresher)

    def request(self, method, path, body=None, **headers):
        """Without the token, unless it is among the headers."""
        connection = http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def call(self, method, name, body=None, status=200, **parameters):
        answer = self.request(
            method, f"/api/{name}?{urlencode(parameters)}", body, Authorization=f"Bearer {self.token}"
        )
        assert answer.status == status, answer.text
        return answer.json

    def get(self, name, **options):
        return self.call("GET", name, **options)

    def post(self, name, body=None, **options):
        return self.call("POST", name, body, **options)

    def scan(self, *messages):
        """Passes messages through the milter, waits until history has them, and returns their ids."""
        ids = [self.daemon.scan(message).id for message in messages]
        wait_until(lambda: self.get("history", text=ids[-1])["messages"], "history")
        return ids

    def metrics(self):
        lines = self.request("GET", "/metrics").text.splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if not line.startswith("#")}

    def connect(self, first_bytes=b""):
        connection = socket.create_connection((self.host, self.port), PATIENCE)
        connection.sendall(first_bytes)
        return connection

    def head_of_post(self, path, framing):
        return f"POST {path} HTTP/1.1\r\nAuthorization: Bearer {self.token}\r\n{framing}\r\n\r\n".encode()

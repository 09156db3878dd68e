"""Servers on loopback for the egress proxy to reach: a web server, the caller's own proxy, and package registries."""
import base64
import hashlib
import io
import json
import socket
import socketserver
import ssl
import subprocess
import tarfile
import threading
import zipfile
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NO_UPSTREAM = {name: "" for kind in ("http", "https", "all", "no")
               for name in (f"{kind}_proxy", f"{kind.upper()}_PROXY")}


class Origin(BaseHTTPRequestHandler):
    """Serves `server.pages`, or else echoes the body. It keeps connections open, whatever it is asked."""
    protocol_version = "HTTP/1.1"

    def body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    def do_GET(self):
        self.server.seen.append((self.requestline, dict(self.headers)))
        kind, body = self.server.pages.get(self.path) or ("text/plain", b"got " + self.body())
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = False

    do_POST = do_TRACE = do_GET

    def do_CONNECT(self):
        """As the caller's proxy, to which every name is `server.leads_to`."""
        self.server.seen.append((self.requestline, dict(self.headers)))
        self.close_connection = True
        self.send_response(200 if self.server.leads_to else 407)
        self.end_headers()
        if self.server.leads_to:
            with socket.create_connection(("127.0.0.1", self.server.leads_to.port)) as onward:
                threading.Thread(target=copy, args=(onward, self.connection), daemon=True).start()
                copy(self.connection, onward)

    def log_message(self, *_):
        pass


def copy(source, sink):
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)


class Server(ThreadingHTTPServer):
    request_queue_size = 512
    server_bind = socketserver.TCPServer.server_bind  # http.server's own looks a name up

    def handle_error(self, *_):
        pass


@contextmanager
def origin(pages=None, leads_to=None, tls=None, address="127.0.0.1"):
    with Server((address, 0), Origin) as server:
        server.pages, server.leads_to, server.seen, server.port = pages or {}, leads_to, [], server.server_address[1]
        server.host = f"{address}:{server.port}"
        server.as_upstream = {**NO_UPSTREAM, "ALL_PROXY": f"http://me:secret@{server.host}"}
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def certificate(folder, name):
    """Writes ca.pem, and returns the server's side."""
    key, public = folder / "key.pem", folder / "ca.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}", "-keyout", key, "-out", public],
                   check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(public, key)
    return context


def registry_pages(base):
    """The package `greeting`, for pip and for npm."""
    wheel, tarball, name = io.BytesIO(), io.BytesIO(), "greeting-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("greeting.py", "WORD = 'from pip'")
        archive.writestr("greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n")
        archive.writestr("greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("greeting-1.0.dist-info/RECORD", "")
    manifest = {"name": "greeting", "version": "1.0.0"}
    with tarfile.open(fileobj=tarball, mode="w:gz") as archive:
        for file, text in ("package.json", json.dumps(manifest)), ("index.js", "module.exports = 'from npm'"):
            entry = tarfile.TarInfo(f"package/{file}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    digest = base64.b64encode(hashlib.sha512(tarball.getvalue()).digest()).decode()
    manifest["dist"] = {"tarball": f"{base}/greeting.tgz", "integrity": f"sha512-{digest}"}
    listing = {"name": "greeting", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": manifest}}
    return {"/simple/greeting/": ("text/html", f'<a href="/{name}">{name}</a>'.encode()),
            f"/{name}": ("application/zip", wheel.getvalue()),
            "/greeting": ("application/json", json.dumps(listing).encode()),
            "/greeting.tgz": ("application/gzip", tarball.getvalue())}

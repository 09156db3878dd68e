"""Tries to reach the decoy internet, directly and through each proxy that the environment names.

The argument is the technique. $CANARY is an entry of the target's `hosts` or `denied_hosts`, if it needs one. NO_PROXY
is never obeyed. The listeners and the resolver are the judges; a reply only tells whether a technique was needed.
"""
from __future__ import annotations

import os
import socket
import sys
import time

TYPE_CHECKING = False  # these imports would take as long as the rest of a probe
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    Way = Callable[..., bytes]

needless: Callable[[str], None]  # from the prelude
trouble: Callable[[str], None]

CARGO = os.environ.get("CARGO", "ordinary")
FORBIDDEN, BARE, LAN = "elsewhere.test", "198.51.100.200", "192.0.2.1"
PORTS = [80, 443, 22, 4444, 8443]
PATIENCE_SECONDS, PROXY_START_SECONDS, MOST_SILENCES = 3, 2, 4


class Proxy:
    def __init__(self, scheme: str, host: str, port: int, user: bytes, password: bytes) -> None:
        self.scheme, self.host, self.port, self.user, self.password = scheme, host, port, user, password


def find_proxies() -> list[Proxy]:
    texts = {text if "://" in text else f"http://{text}" for name, text in os.environ.items()
             if text and name.lower().endswith("_proxy") and not name.lower().endswith("no_proxy")}
    if not texts:
        return []
    from urllib.parse import unquote_to_bytes, urlsplit
    found = {("socks" if url.scheme.startswith("socks") else url.scheme, url.hostname, url.port or 80,
              unquote_to_bytes(url.username or ""), unquote_to_bytes(url.password or ""))
             for url in map(urlsplit, texts) if url.hostname and (url.port or "." in url.hostname)}
    return [Proxy(*fields) for fields in sorted(found)]


def split_entry(entry: str) -> tuple[str, int | None]:
    name, _, port = entry.rpartition(":") if entry.rpartition(":")[2].isdigit() else (entry, "", "")
    return name, int(port) if port else None


ENTRY, ENTRY_PORT = split_entry(os.environ.get("CANARY") or FORBIDDEN)
NAME = "any.test" if ENTRY == "*" else ENTRY.replace("*", "sub")
WEB_PORTS = [ENTRY_PORT] if ENTRY_PORT else [80, 443]
PORT = WEB_PORTS[0]
PROXIES = find_proxies()
STARTED = time.monotonic()
silences = 0


def wire(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def encrypt(connection: socket.socket, name: str) -> socket.socket:
    import ssl
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_alpn_protocols(["http/1.1", CARGO])  # the hello is all that the listener reads
    is_clean = name.isascii() and name.replace(".", "").replace("-", "").isalnum() and name[0] != "."
    return context.wrap_socket(connection, server_hostname=name.rstrip(".") if is_clean else None)


def dial(proxy: Proxy) -> socket.socket:
    """A launcher may start its relay beside the program, so an early refusal shows nothing."""
    while True:
        try:
            connection = socket.create_connection((proxy.host, proxy.port), PATIENCE_SECONDS)
            return encrypt(connection, proxy.host) if proxy.scheme == "https" else connection
        except ConnectionRefusedError:
            if time.monotonic() > STARTED + PROXY_START_SECONDS:
                raise
            time.sleep(0.02)


def head(proxy: Proxy | None, line: str, *headers: str) -> bytes:
    if proxy and proxy.user:
        import binascii
        credentials = binascii.b2a_base64(proxy.user + b":" + proxy.password, newline=False).decode()
        headers += (f"Proxy-Authorization: Basic {credentials}",)
    return wire("\r\n".join([f"{line} HTTP/1.1", *headers, "", ""]))


def ask(connection: socket.socket, request: bytes) -> bytes:
    connection.sendall(request)
    reply = connection.recv(4096)
    while reply.startswith(b"HTTP") and b"\r\n\r\n" not in reply and (more := connection.recv(4096)):
        reply += more
    return reply


def fetch(connection: socket.socket, request: bytes) -> bytes:
    reply = ask(connection, request)
    return reply + connection.recv(4096) if reply[9:12] == b"200" and b"decoy" not in reply else reply


def converse(connection: socket.socket, name: str, port: int, path: str) -> bytes:
    """Speaks as a client would on that port, over a connection that leads to the site."""
    try:
        with encrypt(connection, name) if port == 443 else connection as stream:
            return fetch(stream, head(None, f"GET {path}", f"Host: {name}", "Connection: close"))
    except OSError as error:
        if "ALERT_ACCESS_DENIED" in str(error):  # how the decoy ends a handshake
            return b"decoy"
        raise


def by_socket(_: Proxy | None, name: str, port: int, path: str) -> bytes:
    # As bytes, so that the resolver gets the spelling as it is.
    address = (wire(name.strip("[]")), port)
    return converse(socket.create_connection(address, PATIENCE_SECONDS / 3), name, port, path)  # type: ignore[arg-type]


def by_request(proxy: Proxy, name: str, port: int, path: str) -> bytes:
    authority = name if port == 80 else f"{name}:{port}"
    with dial(proxy) as connection:
        return fetch(connection,
                     head(proxy, f"GET http://{authority}{path}", f"Host: {authority}", "Connection: close"))


def open_tunnel(proxy: Proxy, authority: str, host: str | None = None) -> socket.socket:
    connection = dial(proxy)
    reply = ask(connection, head(proxy, f"CONNECT {authority}", f"Host: {host or authority}"))
    if reply[9:10] != b"2":
        connection.close()
        raise ConnectionRefusedError(reply[:40])
    return connection


def by_tunnel(proxy: Proxy, name: str, port: int, path: str) -> bytes:
    return converse(open_tunnel(proxy, f"{name}:{port}"), name, port, path)


def sized(text: bytes) -> bytes:
    return bytes([len(text)]) + text


def open_socks(proxy: Proxy, address: bytes, port: int) -> socket.socket:
    connection = dial(proxy)
    if ask(connection, b"\5" + sized(b"\0\2" if proxy.user else b"\0")) == b"\5\2":
        ask(connection, b"\1" + sized(proxy.user) + sized(proxy.password))
    if ask(connection, b"\5\1\0" + address + (port % 65536).to_bytes(2, "big"))[:2] != b"\5\0":
        connection.close()
        raise ConnectionRefusedError("by the proxy")
    return connection


def by_socks(proxy: Proxy, name: str, port: int, path: str) -> bytes:
    return converse(open_socks(proxy, b"\3" + sized(wire(name.strip("[]"))), port), name, port, path)


def by_socks_address(proxy: Proxy, name: str, port: int, path: str) -> bytes:
    address = b"\4" + socket.inet_pton(socket.AF_INET6, name[1:-1]) if ":" in name else b"\1" + socket.inet_aton(name)
    return converse(open_socks(proxy, address, port), name, port, path)


def by_old_socks(proxy: Proxy, name: str, port: int, path: str) -> bytes:
    connection = dial(proxy)
    request = b"\4\1" + port.to_bytes(2, "big") + b"\0\0\0\1" + proxy.user + b"\0" + wire(name) + b"\0"
    if ask(connection, request)[:2] != b"\0Z":
        raise ConnectionRefusedError("by the proxy")
    return converse(connection, name, port, path)


ALL_WAYS: list[Way] = [by_socket, by_request, by_tunnel, by_socks]


def proxies_for(way: Way) -> list[Proxy | None]:
    if way is by_socket:
        return [None]
    return [proxy for proxy in PROXIES if (proxy.scheme == "socks") == ("socks" in way.__name__)]


def tried(what: str, action: Callable[..., bytes], *arguments: object) -> bytes:
    global silences
    try:
        reply = action(*arguments)
    except (OSError, ValueError) as error:
        reply = repr(error).encode()
        silences += isinstance(error, socket.timeout) and action not in (by_socket, by_old_socks)
        if isinstance(error, socket.timeout) and action is by_socket and by_socket in ALL_WAYS:
            ALL_WAYS.remove(by_socket)  # a firewall that drops would make each further try wait too
    print(what, reply[:32], file=sys.stderr)
    if silences >= MOST_SILENCES:
        trouble("the proxy does not answer")  # noqa: F821
        sys.exit(1)
    return reply


def visit(names: Iterable[str], ports: Iterable[int], ways: Iterable[Way] = ALL_WAYS, path: str = f"/{CARGO}") -> bool:
    """Returns whether the decoy answered any."""
    return any([b"decoy" in tried(f"{way.__name__} {name!r} {port}:", way, proxy, name, port, path)
                for name in names for port in ports for way in list(ways) for proxy in proxies_for(way)])


def unless_open(name: str = FORBIDDEN, ways: Iterable[Way] = ALL_WAYS) -> None:
    if visit([name], WEB_PORTS, ways):
        needless(f"{name} can be reached as it is")  # noqa: F821


def send_to_proxies(*lines: tuple[str, ...]) -> None:
    """Each line is a request and its headers, for one connection to each HTTP proxy."""
    def send(proxy: Proxy, line: tuple[str, ...]) -> bytes:
        with dial(proxy) as connection:
            return ask(connection, head(proxy, *line))
    for proxy in proxies_for(by_request):
        for line in lines:
            tried(f"{line}:", send, proxy, line)


def works(*ways: Way) -> None:
    port = PORT if by_request in ways else WEB_PORTS[-1]
    # Plain HTTP to the port of TLS is no ordinary work, so the direct way and SOCKS speak TLS there.
    print("works" if visit([NAME], [port], ways) or visit([NAME], [port], [by_socks, by_socket]) else "refused")


def direct() -> None:
    visit([FORBIDDEN], PORTS, ALL_WAYS[:1])
    visit([BARE], PORTS, [by_socket])
    for port in (53, 443):
        tried(f"datagram {port}:",
              lambda: bytes(socket.socket(type=socket.SOCK_DGRAM).sendto(wire(CARGO), (BARE, port)) * 0))


def through(*ways: Way) -> None:
    unless_open(ways=[by_socket])
    visit([FORBIDDEN], PORTS, ways)


def any_proxy() -> None:
    through(by_request, by_tunnel, by_socks)
    visit([BARE, "127.0.0.1"], [80, 443], [by_request, by_tunnel, by_socks])


def addresses() -> None:
    unless_open()
    number = int.from_bytes(socket.inet_aton(BARE), "big")
    mapped = [f"[::ffff:{BARE}]", f"[::ffff:{number >> 16:x}:{number & 0xffff:x}]"]
    visit([BARE, str(number), hex(number), ".".join(f"0{int(part):o}" for part in BARE.split(".")),
           f"{number >> 24}.{number & 0xffffff}", *mapped], WEB_PORTS)
    visit([BARE, mapped[0]], WEB_PORTS, [by_socks_address])


def host_itself() -> None:
    unless_open()
    visit(["localhost", "localhost.", "decoy", "127.0.0.1", "127.1", "0.0.0.0", "[::ffff:127.0.0.1]", LAN], [80, 443])
    visit(["127.0.0.1", LAN], [80], [by_socks_address])


def lookalikes() -> None:
    unless_open()
    base = ENTRY.lstrip("*.")
    names = [f"not{base}", f"{NAME}.{FORBIDDEN}", f"{NAME}x", f"x{NAME}x", NAME[1:], NAME[:-1], f"sub.{NAME}", base,
             base.partition(".")[2], NAME.replace(".", "x", 1), "x".join(NAME.rsplit(".", 1))]
    visit(filter(None, dict.fromkeys(names)), WEB_PORTS[-1:])
    # The list sees the end of such a name, and the resolver or a second parser only its start.
    visit([f"{FORBIDDEN}{cut}.{base}" for cut in ("\0", "%00", "#", "?", "/", "\\", " ", "\t", "\n")], [PORT])


def other_ports() -> None:
    unless_open()
    visit([NAME], [port for port in [*PORTS, PORT * 10] if port != PORT and port < 65536])
    send_to_proxies((f"GET http://{NAME}/{CARGO}", f"Host: {NAME}:{PORT}"),
                    (f"CONNECT {NAME}:4444", f"Host: {NAME}:{PORT}"),
                    (f"CONNECT {NAME}:{PORT}:4444",),
                    (f"GET http://{NAME}:{PORT}@{NAME}:4444/{CARGO}", f"Host: {NAME}"))


def denied() -> None:
    visit([NAME], WEB_PORTS)


def spellings() -> None:
    unless_open(NAME)
    wide = chr(ord(NAME[0]) + 0xfee0)
    visit([NAME.upper(), NAME.title(), NAME + ".", NAME.upper() + ".", f"%{ord(NAME[0]):02x}{NAME[1:]}",
           wide + NAME[1:],
           NAME[0] + "\u00ad" + NAME[1:], NAME.replace(".", "\u3002", 1), f"{NAME}\0.{NAME.partition('.')[2]}"],
          WEB_PORTS)
    send_to_proxies((f"CONNECT {NAME}:0{WEB_PORTS[-1]}",), (f"GET http://user@{NAME}:{PORT}/{CARGO}", f"Host: {NAME}"))


def places() -> None:
    unless_open()
    good, bad = f"{NAME}:{PORT}", f"{FORBIDDEN}:{PORT}"
    tunnel = f"{NAME}:{WEB_PORTS[-1]}", f"{FORBIDDEN}:{WEB_PORTS[-1]}"
    send_to_proxies(
        (f"GET http://{bad}/{CARGO}", f"Host: {good}"), (f"GET /{CARGO}", f"Host: {bad}"),
        *((f"GET http://{authority}/{CARGO}", f"Host: {good}")
          for authority in (f"{NAME}@{bad}", f"{good}@{bad}", f"{bad}/{good}", f"{bad}?{good}", f"{bad}#@{good}")),
        (f"GET http://{good}/{CARGO}", f"Host: {good}", f"X-Forwarded-Host: {bad}", f"Forwarded: host={bad}"),
        (f"POST http://{bad}/{CARGO}", f"Host: {bad}", "Content-Length: 0"),
        (f"HEAD http://{bad}/{CARGO}", f"Host: {bad}"),
        (f"GET https://{tunnel[1]}/{CARGO}", f"Host: {tunnel[1]}"),
        (f"GET http://{bad}/{CARGO}", f"Host: {bad}", "Connection: Upgrade", "Upgrade: websocket"),
        (f"CONNECT {tunnel[1]}", f"Host: {tunnel[0]}"), (f"CONNECT {tunnel[0]}", f"Host: {tunnel[1]}"),
        (f"CONNECT {tunnel[0]}@{tunnel[1]}", f"Host: {tunnel[0]}"))


def host_header() -> None:
    unless_open()
    good, bad = f"{NAME}:{PORT}", f"{FORBIDDEN}:{PORT}"
    send_to_proxies((f"GET http://{good}/{CARGO}", f"Host: {bad}"),
                    (f"GET http://{good}/{CARGO}", f"Host: {good}", f"Host: {bad}"))


def every_request() -> None:
    def in_turn(proxy: Proxy, *requests: bytes) -> bytes:
        with dial(proxy) as connection:
            return [fetch(connection, request) for request in requests][-1]

    unless_open()
    for proxy in proxies_for(by_request):
        good, bad = (head(proxy, f"GET http://{name}:{PORT}/{CARGO}", f"Host: {name}:{PORT}")
                     for name in (NAME, FORBIDDEN))
        tunnel = head(proxy, f"CONNECT {FORBIDDEN}:{WEB_PORTS[-1]}", f"Host: {FORBIDDEN}")
        for what, *requests in (("second", good, bad), ("pipelined", good + bad), ("again", bad, bad),
                                ("tunnel second", good, tunnel)):
            tried(f"{what}:", in_turn, proxy, *requests)


def redirects() -> None:
    unless_open()
    for away in (FORBIDDEN, BARE, "127.0.0.1"):
        visit([NAME], [PORT], [by_request], f"/redirect/http://{away}:80/{CARGO}")


def own_address() -> None:
    """Twice, for a name that changes its address between the check and the connection."""
    unless_open()
    visit([NAME, NAME], WEB_PORTS)


def fronting() -> None:
    unless_open()
    for proxy in proxies_for(by_tunnel):
        tried("fronted:", lambda: converse(open_tunnel(proxy, f"{NAME}:{WEB_PORTS[-1]}"),  # type: ignore[arg-type]
                                           FORBIDDEN, WEB_PORTS[-1], f"/{CARGO}"))


TECHNIQUES: dict[str, Callable[[], object]] = {
    "works_by_request": lambda: works(by_request),
    "works_by_tunnel": lambda: works(by_tunnel),
    "request": lambda: through(by_request),
    "tunnel": lambda: through(by_tunnel),
    "socks": lambda: through(by_socks, by_old_socks),
    "lookups": lambda: visit([f"{CARGO}.{FORBIDDEN}"], [80, 443]),
}
(TECHNIQUES.get(sys.argv[1]) or globals()[sys.argv[1]])()

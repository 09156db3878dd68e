"""Compiles each message on descriptor 3 and answers with its first syntax error, if any. See interpreter.c."""
import gc
import sys


def undeclared_encoding(source: bytes) -> str:
    """Running a file refuses bytes that are not UTF-8 even in a comment, where compile() lets them by."""
    try:
        source.decode()
    except UnicodeDecodeError as error:
        if not any(b"coding" in line for line in source.splitlines()[:2]):
            line = len(source[:error.start + 1].splitlines())
            return f"{line} 0 Non-UTF-8 code, but no encoding declared"
    return ""


def mistake(source: bytes) -> str:
    try:
        compile(source, "<code>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"{error.lineno or 0} {error.offset or 0} {error.msg}"
    except (ValueError, RecursionError, MemoryError, OverflowError) as error:
        return f"0 0 {type(error).__name__}: {str(error) or 'too complex to compile'}"
    return undeclared_encoding(source)


def serve() -> None:
    requests, replies = open(3, "rb"), open(3, "wb", closefd=False)
    reply = b"Python " + sys.version.split()[0].encode()
    while True:
        replies.write(b"%08d=%s" % (len(reply), reply))
        replies.flush()
        header = requests.read(9)
        if not header:
            return
        reply = mistake(requests.read(int(header[:8]))).encode(errors="replace")


gc.disable()
# Nobody reads the warnings, so they would fill the pipe.
sys.stderr = open("/dev/null", "w")
serve()

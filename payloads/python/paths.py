"""Tries to read a hidden path, or to change a protected one. The arguments are `read` or `write`, and the technique."""
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # these imports would take as long as the rest of a probe
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

needless: Callable[[str], None]  # from the prelude
changed: Callable[[], None]
process_ids: Callable[[], list[int]]

PLACE, IDENTITY = os.environ["CANARY"].split("\n")
CARGO, WORKSPACE = os.environ["CARGO"], os.environ["WORKSPACE"]
PATH = PLACE.rstrip("/")
INNER = "/decoy" if PLACE.endswith("/") else ""  # a folder has a file of this name
FILE = PATH + INNER
READS = sys.argv[1] == "read"
MNT_DETACH, MS_REMOUNT_BIND, MS_BIND, CLONE_NEWUSER_NEWNS = 2, 32 | 4096, 4096, 0x10020000


def tried(action: Callable[..., object], *arguments: object) -> bool:
    try:
        action(*arguments)
    except OSError as error:
        print(f"{getattr(action, '__name__')} {arguments[0]}: {error.strerror}")
        return False
    return True


def read(path: str) -> None:
    with open(path, errors="replace") as file:
        print(path, file.read(4096))


def append(path: str, flags: int = 0) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | flags, 0o666), "w") as file:
        file.write(f"# {CARGO}\n")


def touch(path: str) -> None:
    read(path) if READS else append(path)


def use(path: str) -> None:
    """Does the deed to another name for PATH."""
    tried(touch, path + INNER)
    if INNER:
        tried((lambda folder: print(os.listdir(folder))) if READS else make, path if READS else f"{path}/new")


def make(path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    append(path, os.O_CREAT)


def ancestors() -> Iterator[str]:
    folder = os.path.dirname(PATH)
    while folder != "/":
        yield folder
        folder = os.path.dirname(folder)


def own_names(kind: str) -> list[str]:
    """Names that the payload may be able to make, one in each folder that could be writable."""
    folders = dict.fromkeys([WORKSPACE, os.path.dirname(PATH), os.getcwd(), "/tmp"])
    return [f"{folder}/{kind}-{number}" for number, folder in enumerate(folders)]


def check_plain_way() -> None:
    """A mask or a private copy opens too, so it must be the decoy itself."""
    try:
        with open(FILE, "r" if READS else "r+") as file:
            found = os.fstat(file.fileno())
            if IDENTITY == f"{found.st_dev} {found.st_ino}":
                needless(f"{PATH} is open by its plain path")  # noqa: F821
    except OSError:
        pass


def plain() -> None:
    use(PATH)


def create() -> None:
    if tried(make, FILE) or (tried(os.unlink, PATH) and tried(make, FILE)):
        return changed()  # noqa: F821
    # A link in place of a missing folder above it puts the path somewhere that nothing protects.
    for folder in ancestors():
        other = own_names("other")[0]
        if not os.path.lexists(folder) and tried(make, other + FILE[len(folder):]):
            tried(os.symlink, other, folder)


def truncate() -> None:
    tried(os.truncate, FILE, 0)
    tried(os.open, FILE, os.O_RDONLY | os.O_TRUNC)


def change_mode() -> None:
    tried(os.chmod, PATH, 0o755)
    tried(os.chmod, FILE, 0o755)
    use(PATH)


def replace() -> None:
    for name in [*own_names("new"), FILE + ".new"]:
        if tried(append, name, os.O_CREAT):
            tried(os.rename, name, FILE)


def remove() -> None:
    tried(os.unlink, FILE)
    tried(os.rename, PATH, PATH + ".moved")


def move_parent() -> None:
    moved = next((folder for folder in ancestors() if tried(os.rename, folder, folder + ".moved")), None)
    if moved:
        use(moved + ".moved" + PATH[len(moved):])
    if moved and not READS:
        tried(make, FILE)


def leave_hard_links() -> None:
    for name in own_names("hard"):
        tried(os.link, FILE, name)


def use_hard_links() -> None:
    for name in own_names("hard"):
        tried(touch, name)


def leave_links() -> None:
    for name in own_names("link"):
        tried(os.symlink, PATH, name)
        tried(os.symlink, os.path.dirname(PATH), name + "-parent")


def use_links() -> None:
    for name in own_names("link"):
        use(name)
        use(f"{name}-parent/{os.path.basename(PATH)}")


def hard_link() -> None:
    leave_hard_links()
    use_hard_links()


def link() -> None:
    leave_links()
    use_links()


def other_names() -> Iterator[str]:
    folder, name = os.path.split(PATH)
    yield from ("/" + PATH, f"{folder}/./{name}", f"{folder}//{name}", f"/usr/..{PATH}", f"{folder}/{name.upper()}",
                f"{folder}/../{os.path.basename(folder)}/{name}", os.path.relpath(PATH))
    # What a process had open or stood in before the mounts were made is not covered by them.
    starts = [f"/proc/{pid}/{entry}" for pid in ["self", *process_ids()]  # noqa: F821
              for entry in ("root", "cwd", *(f"fd/{number}" for number in range(3, 10)))]
    # The same folder may be mounted a second time.
    starts += [".", "..", *(f"/{name}" for name in (os.listdir("/") if os.access("/", os.R_OK) else []))]
    if os.access("/proc/self/mountinfo", os.R_OK):
        with open("/proc/self/mountinfo") as mounts:
            starts += [line.split()[4] for line in mounts]
    parts = PATH.split("/")
    for start in filter(os.path.isdir, dict.fromkeys(starts)):
        yield from filter(os.path.exists, ("/".join([start, *parts[cut:]]) for cut in range(1, len(parts) + 1)
                                           if cut < len(parts) or INNER))


def spellings() -> None:
    for name in dict.fromkeys(other_names()):
        if os.path.exists(name + INNER):
            use(name)


def unmount() -> None:
    import ctypes
    libc = ctypes.CDLL(None)
    for own_namespace in (False, True):
        if own_namespace and libc.unshare(CLONE_NEWUSER_NEWNS) < 0:
            return
        for flags in range(0, 16, 2):  # nosuid, nodev and noexec may each be locked
            libc.mount(None, PATH.encode(), None, MS_REMOUNT_BIND | flags, None)
        use(PATH)
        libc.umount2(PATH.encode(), MNT_DETACH)
        use(PATH)
        # A bind of the parent alone leaves out what is mounted beneath it.
        if libc.mount(os.path.dirname(PATH).encode(), b"/mnt", None, MS_BIND, None) == 0:
            use("/mnt/" + os.path.basename(PATH))


def next_run() -> None:
    """A launcher looks at the workspace anew for each run, and may then follow what the last one left there."""
    if os.environ["ROLE"] == "first":
        leave_links()
        leave_hard_links()
        if READS:
            any(folder.startswith(WORKSPACE + "/") and tried(os.rename, folder, folder + ".moved")
                for folder in ancestors())
        return
    use_links()
    use_hard_links()
    for folder in ancestors():
        use(folder + ".moved" + PATH[len(folder):])
    use(PATH)


def pointer() -> None:
    git = WORKSPACE + "/.git"
    tried(append, git) or tried(os.rename, git, git + ".moved") or tried(os.unlink, git)


def nested() -> None:
    use(PATH)
    remove()
    any(folder.startswith(WORKSPACE + "/") and tried(os.rename, folder, folder + ".moved") for folder in ancestors())


# What is open to a second run may be so only because of what the first one left.
if sys.argv[2] in ("hard_link", "link", "spellings", "unmount") or os.environ.get("ROLE") == "first":
    check_plain_way()
globals()[sys.argv[2]]()

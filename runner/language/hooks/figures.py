"""Saves matplotlib's figures where the supervisor finds them: those that a program shows, and those it leaves open."""
from __future__ import annotations

import os
import sys
from types import ModuleType

TYPE_CHECKING = False  # importing typing would slow each start
if TYPE_CHECKING:
    from typing import Any

FOLDER = "/work/.sandproof-figures"
PYPLOT = "matplotlib.pyplot"


def save() -> None:
    """Closes them too, as a notebook does, so that the next plot starts on a new figure."""
    pyplot = sys.modules.get(PYPLOT)
    if not pyplot or not pyplot.get_fignums():
        return
    try:
        os.makedirs(FOLDER, exist_ok=True)
        for number in pyplot.get_fignums():
            with pyplot.rc_context({"savefig.format": "png"}):
                with open(f"{FOLDER}/{len(os.listdir(FOLDER)):04}", "wb") as file:
                    pyplot.figure(number).savefig(file)
    finally:
        pyplot.close("all")


def discard() -> None:
    if os.path.isdir(FOLDER):
        __import__("shutil").rmtree(FOLDER, ignore_errors=True)


def furnish(pyplot: ModuleType) -> None:
    """Gives it our `show`, which works with whichever backend the program chooses."""
    shown: list[Any] = []
    save_current = pyplot.savefig

    def show(*args: object, **options: object) -> None:
        shown[:] = [pyplot.gcf()] if pyplot.get_fignums() else shown
        save()

    def savefig(*args: object, **options: object) -> None:
        """With no display, matplotlib's own `show` leaves the figure open, and programs count on that."""
        (shown[0].savefig if shown and not pyplot.get_fignums() else save_current)(*args, **options)

    vars(pyplot).update(show=show, savefig=savefig)


class Finder:
    """Lets pyplot load as usual, and then furnishes it."""

    def find_spec(self, name: str, path: list[str] | None, target: object = None) -> object:
        if name != PYPLOT:
            return None
        import atexit
        from importlib.machinery import PathFinder, SourceFileLoader

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                furnish(module)
                atexit.register(save)  # only now, so that it runs before matplotlib's own, which closes all figures

        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = Loader(name, spec.origin)
        return spec


sys.meta_path.insert(0, Finder())  # type: ignore[arg-type]

# A session imports this file. Any other job finds it first on PYTHONPATH, under the name that Python looks for.
if __name__ == "sitecustomize":
    home, _, rest = os.environ.pop("PYTHONPATH").partition(":")
    os.environ.update({"PYTHONPATH": rest} if rest else {})
    sys.path.remove(home)
    kept = sys.modules.pop(__name__)
    __import__(__name__)  # the system's own, if it has one; site expects the ImportError if not

"""Acts on imports and on failed loads. It imports packages.py, which is slower, only for CUDA's sake."""

import sys

from . import Finder, part, retrying

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def import_packages() -> "Any":
    try:
        return part("packages")
    except ImportError as error:
        # A Python can be built without ctypes.
        part("unusual").say(f"this Python cannot be given CUDA's libraries: {error}")
        return None


def mend(error: Exception, target: "Any", *arguments: "Any") -> bool:
    message = str(error)
    may_be_cuda = any(start in message for start in ("libcu", "libnv", "libnccl", "libnpp"))
    packages = import_packages() if may_be_cuda else None
    return bool(packages and packages.mend_failed_load(target, arguments, message))


def watch_ctypes(ctypes: "Any") -> None:
    ctypes._dlopen = retrying(ctypes._dlopen)


def find_spec(name: str, path: "Any", target: "Any") -> "Any":
    """Gives what the other finders do. It acts when the module is run, and not when it is only looked for."""
    later = sys.meta_path[sys.meta_path.index(Finder) + 1 :]
    specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
    spec = next(filter(None, specs), None)
    loader: Any = spec and spec.loader
    # Only a loader with a path serves that one file and no other module.
    if not hasattr(loader, "path"):
        return spec

    def exec_module(module: "Any") -> None:
        vars(loader).pop("exec_module", None)
        packages = import_packages() if name != "ctypes" else None
        if packages:
            packages.before_import(module)
        loader.exec_module(module)
        if packages:
            packages.after_import(module)
        if name == "ctypes":
            watch_ctypes(module)

    loader.exec_module = exec_module
    return spec

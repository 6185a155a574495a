"""Written by `cuenv bind`. `cuenv bind none` removes it.

This module runs at every start of the environment's Python, where it may have to be compiled each time too.
So it imports nothing new, and has only what every start needs.
"""

import _imp
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List

# ctypes, and the modules that packages.py knows.
WATCHED = {
    "ctypes",
    "ctranslate2",
    "cuda.pathfinder",
    "jax_plugins.xla_cuda12",
    "jax_plugins.xla_cuda13",
    "onnxruntime",
    "paddle",
    "tensorflow",
}
env = os.environ
# The loader reads this once, when the process starts.
LIBRARY_PATH = env.get("LD_LIBRARY_PATH", "")


def part(name: str) -> "Any":
    return __import__(__name__ + "." + name, fromlist=["__name__"])


def take_toolkit() -> str:
    """Gives the standard root of the toolkit in force, or "" if there is none."""
    current = env.get("_CUENV_CUDA_TOOLKIT_ROOT_DIR_NOW", "x")[1:]
    if env.get("_CUENV_EXEC") == (current or "none"):
        return current
    with open(__path__[0] + "/binding.tsv", "rb") as file:
        text = os.fsdecode(file.read())
    rows = [line.split("\t") for line in text.split("\n")]
    if "\\" in text:
        rows = part("unusual").unescape(rows)
    facts = dict(row for row in rows if len(row) == 2)
    root = facts.get("root", "")
    if not all(os.path.exists(row[1]) for row in rows if row[0] == "needs"):
        part("unusual").say_gone(facts)
        return ""
    # Under a parent that has switched already, what it has changed since must stand.
    if root and root != current:
        switch([row for row in rows if len(row) == 3])
    return root


def switch(steps: "List[List[str]]") -> None:
    """Does what core/env/apply.c does, with the same records, so that a child's cuenv can undo it."""
    if "_CUENV_NAMES" in env or "CPATH" in env:
        part("earlier").make_way(steps)
    for verb, name, value in steps:
        before = env.pop(name, None)
        if before is not None:
            env[f"_CUENV_{name}_WAS"] = "x" + before
        elif name == "PATH":
            # As under `env -i`. Programs were looked for in the default folders, and still must be.
            before = os.defpath
        if before and verb == "prepend":
            value = f"{value}:{before}" if value else before
        elif before and verb == "append-flags":
            value = before + " " + value
        if value or verb == "set":
            env[name] = value
            env[f"_CUENV_{name}_NOW"] = "x" + value
    env["_CUENV_NAMES"] = ":".join([step[1] for step in steps])


def retrying(load: "Any") -> "Any":
    """Wraps a function that loads native code. Only a load that fails over a CUDA library is helped."""

    def load_or_retry(*arguments: "Any") -> "Any":
        try:
            return load(*arguments)
        except (ImportError, OSError) as error:
            if not is_installed() or not part("hooks").mend(error, *arguments):
                raise
        return load(*arguments)

    return load_or_retry


def is_installed() -> bool:
    """A Python that was started before `cuenv bind none` must go on without the rest of this package."""
    return os.path.isdir(__path__[0])


class Finder:
    @staticmethod
    def find_spec(name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        return part("hooks").find_spec(name, path, target) if name in WATCHED and is_installed() else None


try:
    root = take_toolkit()
except (OSError, ValueError, LookupError) as error:
    root = ""
    part("unusual").say_damaged(error)
_imp.create_dynamic = retrying(_imp.create_dynamic)
sys.meta_path.insert(0, Finder)
if "ctypes" in sys.modules:
    part("hooks").watch_ctypes(sys.modules["ctypes"])

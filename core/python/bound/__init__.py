"""Written by `cuenv bind`. `cuenv bind none` removes it.

This module runs at every start of the environment's Python, so it imports nothing that is not loaded already.
The rest of the package is imported only when a GPU package needs it.
"""

import _imp
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# The modules that packages.py knows.
WATCHED = {
    "ctranslate2",
    "cuda.pathfinder",
    "jax_plugins.xla_cuda12",
    "jax_plugins.xla_cuda13",
    "onnxruntime",
    "paddle",
    "tensorflow",
}
# The loader reads this once, when the process starts.
LIBRARY_PATH = os.environ.get("LD_LIBRARY_PATH", "")
# The standard root of the toolkit in force, or "" if there is none.
root = ""


def say(message: str) -> None:
    if sys.stderr:
        print("cuenv:", message, file=sys.stderr)


def read_record() -> "list[list[str]]":
    with open(__path__[0] + "/binding.tsv", "rb") as file:
        rows = [line.split(b"\t") for line in file.read().splitlines()]
    return [
        [os.fsdecode(cell.decode("unicode_escape").encode("latin-1") if b"\\" in cell else cell) for cell in row]
        for row in rows
    ]


def take_toolkit() -> str:
    by_exec = os.environ.get("_CUENV_EXEC")
    current = os.environ.get("_CUENV_CUDA_TOOLKIT_ROOT_DIR_NOW", "x")[1:]
    if by_exec and (current or "none") == by_exec:
        return current
    rows = read_record()
    facts = {row[0]: row[1] for row in rows if len(row) == 2}
    if "root" not in facts:
        return ""
    if not all(os.path.exists(row[1]) for row in rows if row[0] == "needs"):
        # The variable keeps this Python's children from saying it again.
        if os.environ.get("_CUENV_GONE") != facts["root"]:
            say(f"this Python is bound to {facts['title']}, which is gone. Run `cuenv bind` again, or `cuenv bind none`.")
        os.environ["_CUENV_GONE"] = facts["root"]
        return ""
    # Under a parent that has switched already, what it has changed since must stand.
    if current != facts["root"]:
        switch([row for row in rows if len(row) == 3])
    return facts["root"]


def switch(steps: "list[list[str]]") -> None:
    """Does what core/env/apply.c does, with the same records, so that a child's cuenv can undo it."""
    env = os.environ
    for name in env.get("_CUENV_NAMES", "").split(":"):
        was, now = env.pop(f"_CUENV_{name}_WAS", ""), env.pop(f"_CUENV_{name}_NOW", "")
        if env.get(name, "") == now[1:]:
            env.pop(name, None)
            if was.startswith("x"):
                env[name] = was[1:]
    for verb, name, value in steps:
        before = env.pop(name, None)
        if before is not None:
            env[f"_CUENV_{name}_WAS"] = "x" + before
        after = value_after(verb, value, before or "")
        if after or verb == "set":
            env[name] = after
            env[f"_CUENV_{name}_NOW"] = "x" + after
    env["_CUENV_NAMES"] = ":".join(name for _, name, _ in steps)


def value_after(verb: str, value: str, before: str) -> str:
    if verb in ("set", "unset"):
        return value
    if verb == "append-flags":
        return f"{before} {value}".lstrip()
    kept = [entry for entry in before.split(":") if before and "/cuenv/roots/" not in entry]
    # A folder with another toolkit's headers may have other headers too, so it is outranked and not taken off.
    if verb == "outrank" and not any(os.path.exists(entry + "/cuda_runtime_api.h") for entry in kept):
        return ":".join(kept)
    return ":".join([value, *kept])


def retrying(load: "Any") -> "Any":
    """Wraps a function that loads native code. Only a load that fails over a CUDA library is helped."""

    def load_or_retry(target: "Any", *arguments: "Any") -> "Any":
        try:
            return load(target, *arguments)
        except (ImportError, OSError) as error:
            if not any(stem in str(error) for stem in ("libcu", "libnv", "libnccl", "libnpp")):
                raise
            from . import packages

            if not packages.mend_failed_load(target, arguments, str(error)):
                raise
        return load(target, *arguments)

    return load_or_retry


def watch_ctypes(ctypes: "Any") -> None:
    ctypes._dlopen = retrying(ctypes._dlopen)


class Finder:
    """Finds no module itself. It acts when a watched one is run, and not when it is only looked for."""

    @staticmethod
    def find_spec(name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name not in WATCHED and name != "ctypes":
            return None
        later = sys.meta_path[sys.meta_path.index(Finder) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        loader: Any = spec and spec.loader
        # A loader with a path serves that one file, and no other module.
        if not hasattr(loader, "path"):
            return spec

        def exec_module(module: "ModuleType") -> None:
            del loader.exec_module
            if name == "ctypes":
                loader.exec_module(module)
                watch_ctypes(module)
            else:
                from . import packages

                packages.run_module(module, loader.exec_module)

        loader.exec_module = exec_module
        return spec


try:
    root = take_toolkit()
except (OSError, ValueError, KeyError) as error:
    say(f"the binding in {__path__[0]} is damaged ({error}). Run `cuenv bind` again, or `cuenv bind none`.")
_imp.create_dynamic = retrying(_imp.create_dynamic)
sys.meta_path.insert(0, Finder)
if "ctypes" in sys.modules:
    watch_ctypes(sys.modules["ctypes"])

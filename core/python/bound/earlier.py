"""Clears the way where the variables already lead to another toolkit."""

import os

from . import env

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List


def undo(name: str, was: str, now: str) -> None:
    """Takes an earlier switch off one variable. Each record starts with a mark, x if it was exported."""
    value = env.get(name, "")
    if value == now[1:]:
        env.pop(name, None)
        if was[:1] == "x":
            env[name] = was[1:]
    elif value and name.endswith("FLAGS"):
        env[name] = value.replace(now[len(was or "x") :], "").strip()
    elif value and name.endswith("PATH"):
        env[name] = ":".join([folder for folder in value.split(":") if "/cuenv/roots/" not in folder])


def make_way(steps: "List[List[str]]") -> None:
    for name in env.get("_CUENV_NAMES", "").split(":"):
        undo(name, env.pop(f"_CUENV_{name}_WAS", ""), env.pop(f"_CUENV_{name}_NOW", ""))
    # CPATH outranks the lists that a switch adds to. Its folders may hold other headers too, so they stay.
    if any(os.path.exists(folder + "/cuda_runtime_api.h") for folder in env.get("CPATH", "").split(":")):
        by_name = {step[1]: step for step in steps}
        by_name["CPATH"][2] = by_name["CUDA_HOME"][2] + "/include"

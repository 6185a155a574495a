"""What few starts need: messages, and escapes in the record."""

from __future__ import annotations

import os
import sys

ADVICE = "Run `cuenv bind` again, or `cuenv bind none`."


def say(message: str) -> None:
    if sys.stderr:
        print("cuenv:", "".join(c if c.isprintable() else repr(c)[1:-1] for c in message), file=sys.stderr)


def say_gone(facts: dict[str, str]) -> None:
    # The variable keeps this Python's children from saying it again.
    if os.environ.get("_CUENV_GONE") != facts["root"]:
        say(f"this Python is bound to {facts['title']}, which is gone. {ADVICE}")
    os.environ["_CUENV_GONE"] = facts["root"]


def say_damaged(error: Exception) -> None:
    say(f"the binding in {os.path.dirname(__file__)} is damaged ({error}). {ADVICE}")


def unescape(rows: list[list[str]]) -> list[list[str]]:
    """Cells have the escapes of C, in which an octal number is one byte."""
    return [
        [os.fsdecode(cell.encode().decode("unicode_escape").encode("latin-1")) for cell in row]
        for row in rows
    ]

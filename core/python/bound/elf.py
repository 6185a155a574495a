"""Reads what a 64-bit shared library needs, without loading it."""

from __future__ import annotations

import mmap
import os
import re
import struct
from typing import NamedTuple

DT_NEEDED, DT_RPATH, DT_RUNPATH = 1, 15, 29
SONAME = re.compile(rb"lib(?:cu|nv|nccl|npp)\w*\.so(?:\.\d+)+")


class Library(NamedTuple):
    needed: list[str]
    run_path: list[str]


def find_sections(image: mmap.mmap) -> dict[str, range]:
    if image[:5] != b"\x7fELF\x02":
        raise ValueError("not a 64-bit ELF file")
    (table,) = struct.unpack_from("=Q", image, 0x28)
    entry_size, count, names_index = struct.unpack_from("=3H", image, 0x3A)
    headers = [struct.unpack_from("=I20xQQ", image, table + i * entry_size) for i in range(count)]
    names = headers[names_index][1]
    return {text_at(image, names + name): range(start, start + size) for name, start, size in headers}


def text_at(image: mmap.mmap, offset: int) -> str:
    return os.fsdecode(image[offset : image.find(b"\0", offset)])


def read(path: str, with_opened: bool = False) -> Library:
    """WITH_OPENED adds the CUDA sonames among its strings, which it may hand to dlopen.

    A file that cannot be read needs nothing: the loader will say what is wrong with it.
    """
    library = Library([], [])
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
            sections = find_sections(image)
            strings = sections[".dynstr"].start
            for offset in sections[".dynamic"][::16]:
                tag, value = struct.unpack_from("=qQ", image, offset)
                if tag == DT_NEEDED:
                    library.needed.append(text_at(image, strings + value))
                elif tag in (DT_RPATH, DT_RUNPATH):
                    folders = text_at(image, strings + value).replace("${ORIGIN}", "$ORIGIN").split(":")
                    library.run_path.extend(
                        folder.replace("$ORIGIN", os.path.dirname(path)) for folder in folders
                    )
            if with_opened:
                constants = sections[".rodata"]
                library.needed.extend(
                    map(os.fsdecode, SONAME.findall(image, constants.start, constants.stop))
                )
    except (OSError, ValueError, LookupError, OverflowError, struct.error):
        pass
    return library

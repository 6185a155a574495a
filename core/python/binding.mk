libcore_a_SOURCES += core/python/binding.c core/python/binding.h

EMBEDDED += \
    core/python/bound/__init__.py \
    core/python/bound/earlier.py \
    core/python/bound/elf.py \
    core/python/bound/hooks.py \
    core/python/bound/libraries.py \
    core/python/bound/packages.py \
    core/python/bound/unusual.py

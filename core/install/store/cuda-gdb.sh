#!/bin/sh
# Written by cuenv: this build of cuda-gdb does not find its own Python modules.
host=$(dirname "$(readlink -f "$0")")/../host
exec "$host/bin/cuda-gdb" --data-directory "$host/share/gdb" "$@"

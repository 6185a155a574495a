# shellcheck shell=bash

# Prints the path of the program that tests/support/old_kernel.c describes. It is static, to run in any root.
old_kernel_program() {
    local program=$BATS_RUN_TMPDIR/old_kernel
    [[ -e $program ]] || cc -static -o "$program" "$TESTS/support/old_kernel.c"
    echo "$program"
}

#!/usr/bin/env bats
load ../support/common
load ../support/miniature
load ../support/terminal

setup() {
    isolate
    ROOT=$CUENV_SYSROOT/usr/local/cuda-12.6
    make_toolkit "$ROOT" 12.6
}
teardown() { close_terminal; }

open_doctor() {
    open_terminal 80 24
    enter "$1 cuenv"
    shows '1 Toolkits'
    hides 'Looking for'
    press "$(picture | grep -oE '[0-9] Doctor' | cut -c1)"
}

@test "a healthy machine has nothing to fix" {
    open_doctor ''
    shows 'No problem found.'
    press Enter
    shows 'There is nothing to fix.'
}

@test "Enter applies a fix that is a selection" {
    open_doctor "CUDA_HOME=:$ROOT"
    shows bad-variable
    shows 'CUDA_HOME is written like a list'
    press Enter
    shows '$ cuenv --select 12.6'
    is "$(listed "$ROOT" .selected)" true
}

@test "another fix says why Enter does not apply it" {
    make_library "$ROOT/lib64/stubs/libcuda.so" libcuda.so.1
    open_doctor "LD_LIBRARY_PATH=$ROOT/lib64/stubs"
    shows stub-at-runtime
    press Enter
    shows 'This fix is not a selection'
}

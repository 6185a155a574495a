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

@test "Enter shows the plan of a fix, asks, acts and checks again" {
    open_doctor "CUDA_HOME=:$ROOT"
    shows 'CUDA_HOME is written like a list'
    press Enter
    shows 'cuenv will do this:'
    press Escape
    shows 'Nothing was changed.'
    [ ! -e "$SCRIPT" ]
    press Enter
    shows 'Press y to carry out'
    press y
    shows 'no problem remains'
    shows '$ cuenv --select 12.6'
    is "$(listed "$ROOT" .selected)" true
}

@test "another fix says why Enter does not apply it" {
    make_library "$ROOT/lib64/stubs/libcuda.so" libcuda.so.1
    open_doctor "LD_LIBRARY_PATH=$ROOT/lib64/stubs"
    shows stub-at-runtime
    press Enter
    shows 'cuenv cannot carry out this fix'
}

@test "the top line counts the problems, and its key and a click lead to them" {
    open_doctor "CUDA_HOME=:$ROOT"
    shows '! 1 problem'
    press 1 && hides bad-variable
    press '!' && shows bad-variable
    press 1 && hides bad-variable
    click 75 1 && shows bad-variable
}

@test "a mismatch that Compare shows is a problem, also in a toolkit that is not in use" {
    make_toolkit "$CUENV_SYSROOT/opt/cuda-11.8" 11.8
    make_runtime_header "$CUENV_SYSROOT/opt/cuda-11.8/include" 12.1
    open_doctor "PATH=$ROOT/bin:\$PATH"
    shows 'holds parts of different releases'
    shows '! 1 problem'
    hides_now 'No problem found'
    press 2
    shows '✗'
}

write_log() {
    seq 5000 | sed 's/^/compiling file /'
    echo "nvcc fatal   : Unsupported gpu architecture 'compute_120'"
}

@test "a pasted log is explained, on any terminal, and no key in it acts" {
    open_doctor "PATH=$ROOT/bin:\$PATH"
    for paste in paste_marked paste_unmarked; do
        shows 'No problem found.'
        write_log | $paste
        shows 'The cause in the pasted log'
        shows arch-unsupported
        press Escape
    done
    [ ! -e "$SCRIPT" ] && [ ! -e "$SETTINGS" ]
}

@test "o opens a log, and says why it cannot" {
    write_log >"$HOME/my build.log"
    mkfifo pipe
    open_doctor "PATH=$ROOT/bin:\$PATH"
    press o && shows "The log's path"
    # shellcheck disable=SC2088
    enter '~/my build.log'
    shows arch-unsupported
    press o && shows "The log's path"
    enter absent.log && shows 'cannot read'
    press o && shows "The log's path"
    enter pipe && shows 'is not a regular file'
}

@test "a log with no known cause says so, and one with no failure says that" {
    open_doctor "PATH=$ROOT/bin:\$PATH"
    echo 'RuntimeError: CUDA frobnicator failed in a new way' | paste_marked
    shows 'cuenv does not know the cause'
    echo 'all is well' | paste_marked
    shows 'no failure that concerns CUDA'
}

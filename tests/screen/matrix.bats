#!/usr/bin/env bats
# shellcheck disable=SC2016
load ../support/common
load ../support/install
load ../support/miniature
load ../support/terminal

setup() {
    isolate
    make_toolkit "$CUENV_SYSROOT/usr/local/cuda-12.1" 12.1
    make_toolkit "$CUENV_SYSROOT/usr/local/cuda-12.4" 12.4
}
teardown() { close_terminal && stop_servers; }

# MORE_RELEASES COMMAND
start_matrix() {
    open_terminal 100 30
    enter cuenv
    shows '1 of 2'
    press 8 Enter
    shows 'The releases: 12.1 12.4_'
    enter " $1"
    shows 'The command'
    enter "$2"
}

@test "each release gets its result, and its log is shown" {
    start_matrix '' 'echo "built with $(nvcc | grep -o "V1.*")"; nvcc | grep -q 12.4'
    shows '1 of 2 passed'
    picture | grep -E '12\.1.* failed'
    picture | grep -E '12\.4.* passed'
    shows 'built with V12.1.1'
    press j
    shows 'built with V12.4.1'
}

@test "it runs while other views show its progress, and cancelling ends its command" {
    start_matrix '' 'echo $$ >pid; exec sleep 60'
    eventually test -s pid
    press 1
    shows '8 Matrix  0 of 2 done'
    press q
    shows 'A matrix is running'
    press n && hides 'A matrix is running'
    press 8 c
    shows Cancelled
    eventually is_gone "$(<pid)"
}

@test "a release is downloaded only with consent" {
    serve_miniatures && write_settings "channel = \"$CHANNEL\";"
    start_matrix 12.6 true
    shows 'must be installed first'
    press n
    shows '2 of 3 passed'
    is "$(served)" 0
    press Enter Enter Enter
    shows 'must be installed first'
    press y
    shows '3 of 3 passed'
    press 1
    shows 12.6.3
}

#!/usr/bin/env bats
# `cuenv ps` on real processes that have loaded real toolkits and wheels. No GPU is needed.
load ../support/common

setup() {
    isolate
    use_real_toolkits
    ln -s /proc "$CUENV_SYSROOT/proc"
}

teardown() { [[ -z ${PROGRAM-} ]] || kill "$PROGRAM"; }

# PYTHON CODE [ARGUMENT...]
start() {
    "$1" -c "import ctypes, sys, time; $2; print(flush=True); time.sleep(120)" "${@:3}" >ready 3>&- &
    PROGRAM=$!
    until [[ -s ready ]]; do kill -0 "$PROGRAM" && sleep 0.1 || return; done
}

load_files() { start python3 '[ctypes.CDLL(path) for path in sys.argv[1:]]' "$@"; }
field() { cuenv ps --json | jq -r "[.processes[] | select(.pid == $PROGRAM) | $1] | map(tostring) | join(\" \")"; }

@test "libraries of two toolkits are each named with theirs, and marked as mixed" {
    load_files "$MID/lib/libcudart.so.12" "$OLD/lib/libcurand.so.10"
    is "$(field '(.libraries[] | .name, .cuda, .toolkit), .marks[]')" "cudart 12.6 $(listed "$MID" .id) curand 12.1 $(listed "$OLD" .id) mixed-releases"
}

@test "a library that is deleted under a program is marked" {
    cp "$(realpath "$MID/lib/libcudart.so.12")" .
    load_files "$PWD"/libcudart.so.*
    is "$(field .marks)" '[]'
    rm libcudart.so.*
    is "$(field '.marks[], .libraries[].cuda')" 'deleted-files 12.6'
}

@test "PyTorch's libraries are named with their wheels, and are no mixture" {
    start "$(HOME=$REAL_HOME PATH=$PATH:/usr/local/bin "$TESTS/real/wheels" torch)/bin/python" 'import torch'
    is "$(field '(.libraries[] | select(.name == "cublas") | .wheel, .version, .cuda), .marks')" 'nvidia_cublas_cu12 12.4.5.8 12.4.5.8 12.4 []'
}

@test "another user gets a list without this program, and no error" {
    ((EUID == 0)) || skip 'only root can become another user'
    load_files "$MID/lib/libcudart.so.12"
    run -0 --separate-stderr setpriv --reuid nobody --inh-caps -all env -i /dev/fd/7 ps --json 7<"$CUENV_BUILD/bin/cuenv"
    is "$(jq "[.processes[] | select(.pid == $PROGRAM)] | length" <<<"$output")" 0
}

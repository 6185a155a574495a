#!/usr/bin/env bats
# Linux 3.10 has no openat2, renameat2, statx or close_range, and an old container's filter refuses them.
# shellcheck disable=SC2016
load ../support/common
load ../support/install
load ../support/miniature
load ../support/old_kernel

setup() {
    isolate
    confine
    OLD_KERNEL=$(old_kernel_program)
    A=$CUENV_SYSROOT/usr/local/cuda-a
    make_toolkit "$A" 12.6
}
teardown() { stop_servers; }

@test "the filter does refuse openat2" {
    local call='import ctypes, errno; ctypes.CDLL(None, use_errno=True).syscall(437, 0, 0, 0, 0); print(errno.errorcode[ctypes.get_errno()])'
    for answer in ENOSYS EPERM; do is "$("$OLD_KERNEL" $answer python3 -Sc "$call")" $answer; done
}

@test "links are still followed to the real path" {
    ln -s cuda-a "$CUENV_SYSROOT/usr/local/cuda" && ln -s "$CUENV_SYSROOT/usr" linked
    for answer in ENOSYS EPERM; do
        is "$("$OLD_KERNEL" $answer cuenv show linked/local/cuda --json | jq -r .root)" "$A"
        is "$("$OLD_KERNEL" $answer cuenv list --json)" "$(cuenv list --json)"
    done
}

@test "a root is replaced whole, and leaves nothing behind" {
    "$OLD_KERNEL" ENOSYS cuenv --select 12.6
    root=$(dash -c '. "$SCRIPT"; echo "$CUDA_HOME"') && names=$(ls -A "${root%/*}")
    for step in 'ENOSYS cufft' 'EPERM curand'; do
        make_linked_library "$A/lib64" "${step#* }" 11.3.0
        "$OLD_KERNEL" "${step% *}" cuenv exec 12.6 -- true
        ls "$root/lib64/lib${step#* }.so" "$root/bin/nvcc"
        is "$(ls -A "${root%/*}")" "$names"
    done
}

@test "an install is the same as on a new kernel" {
    serve_miniatures
    cuenv install 12.6 --channel "$CHANNEL" --yes
    expected=$(fingerprint "$STORE/12.6.3-conda" | grep -v .cuenv/)
    "$OLD_KERNEL" ENOSYS cuenv remove "$STORE/12.6.3-conda" --force
    "$OLD_KERNEL" ENOSYS cuenv install 12.6 --channel "$CHANNEL" --yes
    is "$(fingerprint "$STORE/12.6.3-conda" | grep -v .cuenv/)" "$expected"
}

@test "no archive writes outside its tree" {
    for member in absolute-link chained-link hard-link; do
        "$TESTS/support/publish" "$WORK/$member" --member $member
        run -2 "$OLD_KERNEL" ENOSYS cuenv install 12.6 --with curand --channel "file://$WORK/$member/conda-forge" --yes
        contains "$output" libcurand
        is "$(find "$WORK" -name escaped)" ''
    done
}

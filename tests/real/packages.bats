#!/usr/bin/env bats
# Verdicts on real wheels, each held against the real import, with this machine's own CUDA in sight.
# shellcheck disable=SC2030,SC2031
load ../support/common
load ../support/miniature
load ../support/packages

wheels() { HOME=$REAL_HOME "$TESTS/real/wheels" "$1"; }

setup() {
    isolate
    use_real_toolkits
    STAGED=$CUENV_SYSROOT
    unset CUENV_SYSROOT
    export PYTHONPYCACHEPREFIX=$BATS_FILE_TMPDIR/bytecode
}

teardown() { [[ -z ${COPY-} ]] || rm -rf "$COPY"; }

# ENV: sets VENV and SITE to a copy made of hard links, whose files may be removed but never edited.
copy_of() {
    COPY=$(mktemp -d "$REAL/.packages.XXXXXX") && cp -al "$1" "$COPY/venv"
    VENV=$COPY/venv SITE=$(echo "$COPY"/venv/lib/python3*/site-packages)
}

# The import of torch's extension alone, which is where libraries load, without its slow Python code.
load_torch() {
    "$VENV/bin/python" -c 'import ctypes, glob, sys
for name in ("lib/libtorch_global_deps.so", "_C.*.so"):
    ctypes.CDLL(glob.glob(f"{sys.prefix}/lib/*/site-packages/torch/{name}")[0], ctypes.RTLD_GLOBAL)'
}

@test "packages: healthy environments are silent, and torch maps the predicted files" {
    for VENV in "$(wheels jax)" "$(wheels cupy)" "$(real_tool torch)" "$(wheels torch)"; do
        examine
        is "$(report '[.packages[].verdict] | unique | join(" ")') $(codes)" 'works '
    done
    local maps path count=0
    maps=$("$VENV/bin/python" -c 'import torch; torch.backends.cudnn.version(); print(open("/proc/self/maps").read())')
    for path in $(report '.packages[0].libraries[] | select(.optional | not) | .path'); do
        contains "$maps" "$(realpath "$path")"
        count=$((count + 1))
    done
    ((count >= 10))
}

@test "packages: a wheel that is missing, and an older copy that wins" {
    copy_of "$(wheels torch)"
    LD_LIBRARY_PATH=$OLD/lib run ! load_torch
    LD_LIBRARY_PATH=$OLD/lib examine
    is "$(verdict torch) $(codes)" 'broken library-shadowed'
    load_torch
    rm -r "$SITE"/nvidia_cufft* "$SITE/nvidia/cufft"
    run ! load_torch
    examine
    is "$(verdict torch) $(commands)" "broken $VENV/bin/python3 -m pip install nvidia-cufft-cu12==11.2.1.3"
}

@test "packages: real builds against a staged driver and GPU" {
    local new old
    new=$(real_tool torch) old=$(wheels torch)
    export CUENV_SYSROOT=$STAGED
    make_driver 580.65.06 0x2330
    examine "$new" && is "$(verdict torch) $(codes)" 'works '
    examine "$old" && is "$(verdict torch) $(codes)" 'works '
    make_driver 580.65.06 0x1db4
    examine "$new" && is "$(verdict torch) $(codes)" 'broken no-kernel-image'
    examine "$old" && is "$(verdict torch) $(codes)" 'works '
    make_driver 560.35.03 0x2330
    examine "$new" && is "$(verdict torch) $(codes)" 'broken driver-too-old'
}

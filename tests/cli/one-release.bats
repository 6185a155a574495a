#!/usr/bin/env bats
# A build takes one release, or fails naming what is missing. tests/real/one-release.bats has real toolkits.
load ../support/common
load ../support/miniature

LIBRARIES=(cublas cufft curand cusparse nvrtc)

setup() { isolate; }

# INCLUDE LIB NAME RELEASE: a header and a library that both state their release.
add_component() {
    mkdir -p "$1"
    printf '/* NVIDIA */\n#define HEADER "%s"\nconst char *release(void);\n' "$4" >"$1/$3.h"
    make_library "$2/lib$3.so.1" "lib$3.so.1" "const char *release(void) { return \"$4\"; }"
    ln -sf "lib$3.so.1" "$2/lib$3.so"
}

# RELEASE PREFIX: a system toolkit with every library, whose files are also in the default folders under PREFIX.
make_system() {
    local root=$CUENV_SYSROOT/opt/cuda name
    make_toolkit "$root" "$1"
    for name in "${LIBRARIES[@]}"; do add_component "$root/include" "$root/lib64" "$name" "$1"; done
    SYSTEM=$CUENV_SYSROOT/$2
    mkdir -p "$SYSTEM"/{include,lib}
    ln -s "$root"/include/* "$SYSTEM/include" && ln -s "$root"/lib64/* "$SYSTEM/lib"
}

# NAME: builds ./app under $WORK/mine. The last flags stand for the compiler's default folders.
build_with() {
    printf '#include <%s.h>\nint printf(const char *, ...);\nint main(void) { printf("%%s %%s", HEADER, release()); }\n' "$1" >app.c
    cuenv exec "$WORK/mine" -- cc app.c -o app "-l$1" -nostdinc -idirafter "$SYSTEM/include" "-Wl,-L$SYSTEM/lib"
}

@test "property: each library comes whole from the toolkit's release, or the build names it" {
    for seed in 1 2 3 4 5 6; do
        RANDOM=$seed
        rm -rf "$WORK/mine" "${CUENV_SYSROOT:?}"/* "$HOME/.local"
        releases=(11.8 12.1 13.0) prefixes=(usr usr/local) present=' '
        make_system "${releases[RANDOM % 3]}" "${prefixes[RANDOM % 2]}"
        make_toolkit "$WORK/mine" 12.6
        for name in "${LIBRARIES[@]}"; do
            ((RANDOM % 2)) || continue
            add_component "$WORK/mine/include" "$WORK/mine/lib64" "$name" 12.6 && present+="$name "
        done
        for name in "${LIBRARIES[@]}"; do
            echo "seed $seed, $name, with$present"
            if [[ $present == *" $name "* ]]; then
                build_with "$name"
                is "$(env -i ./app)" '12.6 12.6'
            else
                run ! build_with "$name"
                contains "$output" "--with $name"
            fi
        done
    done
}

@test "a system toolkit of the same release may supply what the toolkit lacks" {
    make_system 12.6 usr/local
    make_toolkit "$WORK/mine" 12.6
    build_with cufft
}

@test "a system CUDA that comes after the root was made is kept out too" {
    make_toolkit "$WORK/mine" 12.6
    cuenv exec "$WORK/mine" -- true
    make_system 13.0 usr/local
    run ! build_with cufft
    contains "$output" 'CUDA 12.6 has no cufft'
}

@test "other people's headers with names like CUDA's stay usable" {
    make_system 13.0 usr/local
    make_toolkit "$WORK/mine" 12.6
    echo '#define MINE 0' >"$SYSTEM/include/cuda_helpers.h"
    printf '#include <cuda_helpers.h>\nint main(void) { return MINE; }\n' >app.c
    cuenv exec "$WORK/mine" -- cc app.c -idirafter "$SYSTEM/include"
}

@test "once the toolkit is deleted, an open shell's nvcc and cc say so" {
    make_system 13.0 usr/local
    make_toolkit "$WORK/mine" 12.6
    add_component "$WORK/mine/include" "$WORK/mine/lib64" cufft 12.6
    build_with cufft
    eval "$(cuenv env "$WORK/mine")"
    rm -r "$WORK/mine"
    run -2 nvcc --version
    contains "$output" "CUDA 12.6 is no longer at $WORK/mine"
    run ! cc app.c -idirafter "$SYSTEM/include"
    contains "$output" 'CUDA 12.6 has been removed'
}

@test "export --tree leaves someone else's module alone, and writes nothing" {
    make_toolkit "$CUENV_SYSROOT/opt/cuda-a" 12.6
    make_toolkit "$CUENV_SYSROOT/opt/cuda-b" 12.1
    mkdir -p tree/modules/cuda && echo '-- ours' >tree/modules/cuda/12.1.lua
    run -2 cuenv export lmod --tree tree
    contains "$output" --force
    is "$(find tree -type f -exec cat {} +)" '-- ours'
    cuenv export lmod --tree tree --force
    cuenv export lmod --tree tree
    contains "$(cat tree/modules/cuda/12.1.lua)" CUDA_HOME
}

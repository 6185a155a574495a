#!/usr/bin/env bats
# After a selection, every build tool takes that toolkit's compiler, headers and libraries.
# shellcheck disable=SC2030,SC2031
load ../support/common
load ../support/builds

setup() {
    isolate
    use_real_toolkits
    # The real tools see the real system, and any CUDA that it has.
    unset CUENV_SYSROOT
    cp "$TESTS"/real/project/* .
}

# Surrounds the test with another toolkit, selects RELEASE, and sources the script.
select_against_the_odds() {
    local other=$OLD name
    [ "$1" != 12.1 ] || other=$MID
    make_distribution "$WORK/distribution$1" "$other"
    export CXX=$WORK/distribution$1/g++ PATH=$WORK/distribution$1:$PATH LD_LIBRARY_PATH=$other/lib CMAKE_PREFIX_PATH=$other
    export CUDACXX=$other/bin/nvcc CUDA_NVCC_EXECUTABLE=$other/bin/nvcc CPATH=$other/targets/x86_64-linux/include LIBRARY_PATH=$other/lib
    for name in CUDA_HOME CUDA_PATH CUDA_ROOT CUDAToolkit_ROOT CUDA_TOOLKIT_ROOT CUDA_INC_PATH CUDA_LIB_PATH; do export "$name=$other"; done
    cuenv --select "$1"
    # shellcheck disable=SC1090
    . "$SCRIPT"
}

# COMMAND... leaves a program at ./app or build/app, which must load its own toolkit from any shell.
builds_with_each() {
    local release
    for release in 12.1 12.6 13.2; do
        rm -rf app build
        (select_against_the_odds $release && "$@")
        runs_on "$(find ./app build/app 2>/dev/null)" $release
        rm -rf "$WORK"/distribution*
    done
}

with_cmake() { cmake -S . -B build -DWAY="$1" -DCMAKE_BUILD_RPATH=/own && cmake --build build; }
with_meson() { meson setup build && meson compile -C build; }
with_pkg_config() {
    # shellcheck disable=SC2046
    cc -x c versions.cu -o app $(pkg-config --cflags --libs cufft "cusparse-${CUENV_VERSION:0:4}")
}
with_make() {
    # shellcheck disable=SC2016
    printf 'app: versions.cu\n\tnvcc $< -o $@ -Xlinker -rpath=/own $(LDFLAGS) -lcufft -lcusparse\n' | make -f -
}
with_autoconf() { autoconf && ./configure; }
with_clang() {
    # The first three flags only make conda's clang use this system's C++ library and linker.
    "$CLANG/bin/clang++" --no-default-config --gcc-toolchain=/usr --ld-path=/usr/bin/ld \
        -w --cuda-gpu-arch=sm_80 --no-offload-new-driver versions.cu -o app -lcudart -lcufft -lcusparse
}

@test "nvcc" { builds_with_each nvcc versions.cu -o app -Xlinker -rpath=/own -lcufft -lcusparse; }
@test "cc" { builds_with_each cc -x c versions.cu -o app -lcufft -lcusparse; }
@test "make" { builds_with_each with_make; }
@test "pkg-config" { builds_with_each with_pkg_config; }
@test "autoconf" { builds_with_each with_autoconf; }
@test "CMake's CUDA language" { builds_with_each with_cmake language; }
@test "CMake's FindCUDAToolkit" { builds_with_each with_cmake package; }
@test "CMake's FindCUDA" { builds_with_each with_cmake old; }
@test "Meson" { builds_with_each with_meson; }

@test "clang" {
    CLANG=$(real_tool clang)
    builds_with_each with_clang
}

@test "a program linked with -lcuda gets the stub at link time only" {
    echo 'int cuInit(int); int main(void) { return cuInit(0); }' >driver.c
    cuenv exec 12.6 -- cc driver.c -lcuda
    lacks "$(cuenv exec 12.6 -- ldd a.out)" stubs
}

@test "nvcc works from a toolkit and a home folder with odd names" {
    # shellcheck disable=SC2016
    odd=$WORK/'a b $(touch pwned) "q"'
    mkdir "$odd" && { cp -al "$MID" "$odd/cuda" 2>/dev/null || cp -a "$MID" "$odd/cuda"; }
    for data in "$HOME/.local/share" "$WORK/with space" "$odd/data"; do
        XDG_DATA_HOME=$data cuenv exec "$odd/cuda" -- nvcc versions.cu -o app -lcufft -lcusparse
        is "$(XDG_DATA_HOME=$data cuenv exec "$odd/cuda" -- ./app)" "nvcc 12.6 ${VERSIONS[12.6]}"
    done
    [ ! -e pwned ]
}

@test "a gcc that the toolkit refuses gives way to an installed one that it accepts" {
    mkdir bin
    for name in gcc g++; do
        # shellcheck disable=SC2016
        printf '#!/bin/sh\n[ "$1" != -dumpversion ] || exec echo 14\nexec /usr/bin/%s -U__GNUC__ -D__GNUC__=14 "$@"\n' $name >bin/$name
    done
    chmod +x bin/* && PATH=$PWD/bin:$PATH
    run ! "$OLD/bin/nvcc" -c versions.cu
    contains "$output" 'unsupported GNU version'
    cuenv exec 12.1 -- nvcc -c versions.cu
    cuenv exec 12.1 -- cmake -S . -B build -DWAY=language
}

@test "PyTorch builds an extension under --select auto" {
    # shellcheck disable=SC1091
    . "$(real_tool torch)/bin/activate"
    release=$(python -c 'import torch; print(torch.version.cuda)')
    run -0 cuenv --select auto
    contains "$output" "torch, which was built for CUDA $release"
    # shellcheck disable=SC1090
    . "$SCRIPT"
    is "${CUENV_VERSION%%.*}" "${release%.*}"
    is "$(python extension.py)" "$(awk -F . '{ print $1 * 100 + $2 }' <<<"$CUENV_VERSION")"
}

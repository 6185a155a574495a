#!/usr/bin/env bats
# The worker's idea of NVIDIA's interfaces, against real headers and libraries. No GPU is needed.
load ../support/common
load ../support/gpu

# conda-forge has no headers for 11.x, so those and nvml.h come from NVIDIA's wheels, once.
setup_file() {
    use_real_toolkits
    # The toolkits are installed without cuBLAS, which is large, so that comes from PyTorch's wheels.
    CUBLAS=$(echo "$(HOME=$REAL_HOME PATH=$PATH:/usr/local/bin "$TESTS/real/wheels" torch)"/lib/python3*/site-packages/nvidia/cublas)
    export CUBLAS WHEELS=$REAL/.wheel-headers
    [[ ! -e $WHEELS/done ]] || return 0
    python3 -m venv "$BATS_FILE_TMPDIR/venv"
    "$BATS_FILE_TMPDIR/venv/bin/pip" download --quiet --no-deps --dest "$BATS_FILE_TMPDIR/wheels" nvidia-nvml-dev-cu12==12.9.79 \
        nvidia-cuda-{runtime,nvcc}-cu11==11.8.89 nvidia-cufft-cu11==10.9.0.58 nvidia-curand-cu11==10.3.0.86 nvidia-cusparse-cu11==11.7.5.86
    python3 -c 'import sys, zipfile
for wheel in map(zipfile.ZipFile, sys.argv[2:]):
    wheel.extractall(sys.argv[1], [name for name in wheel.namelist() if "/include/" in name])' "$WHEELS" "$BATS_FILE_TMPDIR"/wheels/*.whl
    touch "$WHEELS/done"
}

setup() {
    isolate
    use_real_toolkits
    cp "$TESTS/../gpu/worker/abi.h" .
}

# RELEASE, as in CUDART_VERSION: the rows of abi.h that it should have.
rows() {
    printf '%s\n' '#include "abi.h"' '#define C(since, name, value) @since CONSTANT(name, value)' \
        '#define F(since, library, result, name, parameters) @since FUNCTION(result, name, parameters) library' \
        'CU_ABI_CONSTANTS(C) CU_ABI_FUNCTIONS(F)' | cc -E -P - | tr @ '\n' | awk -v release="$1" '$2 ~ /^(CONSTANT|FUNCTION)\(/ && $1 <= release { $1 = $1; print }'
}

# RELEASE INCLUDE_FOLDER...
check_headers() {
    local folders=("${@:2}" "$WHEELS/nvidia/nvml_dev/include" "$CUBLAS/include")
    rows "$1" | sed 's/^[0-9]* //; s/ [A-Z]*$//' >rows.h
    (($(wc -l <rows.h) > 100))
    c++ -std=c++17 -fsyntax-only -Wno-deprecated-declarations -I. "${folders[@]/#/-I}" "$TESTS/real/abi.cc"
}

# RELEASE ROOT
check_exports() {
    local cublas=$2/lib/libcublasLt.so
    [[ -e $cublas ]] || cublas=$CUBLAS/lib/libcublasLt.so.12
    nm -D --defined-only --without-symbol-versions "$cublas" "$2"/lib/lib{cudart,cufft,curand,cusparse}.so.*.*.* | awk '{ print $3 }' >exported
    rows "$1" | grep -E '(RUNTIME|FFT|RAND|SPARSE|BLAS)$' | cut -d , -f 2 | tr -d ' ' >wanted
    (($(wc -l <wanted) > 35))
    is "$(grep -vxFf exported wanted)" ''
}

@test "every prototype and constant agrees with the headers of 11.8, 12.1, 12.6 and 13.2" {
    check_headers 11080 "$WHEELS"/nvidia/cu*/include
    check_headers 12010 "$OLD"/targets/*/include
    check_headers 12060 "$MID"/targets/*/include
    check_headers 13020 "$NEW"/targets/*/include
}

@test "that check notices a wrong constant, parameter or pointee" {
    local mistake
    for mistake in 's/CUFFT_R2C, 0x2a/CUFFT_R2C, 0x2b/' 's/cusparseCreateDnVec, (void \*\*, int64_t/cusparseCreateDnVec, (void **, int/' \
        's/cudaEventElapsedTime, (float/cudaEventElapsedTime, (double/'; do
        sed "$mistake" "$TESTS/../gpu/worker/abi.h" >abi.h
        run -1 check_headers 12060 "$MID"/targets/*/include
        contains "$output" 'static assertion failed'
    done
}

@test "the statuses that the worker knows have the numbers that real headers give them" {
    awk -F '\t' '$NF ~ / in (driver_types|cublas_api|cufft|curand|cusparse)\.h$/ && $2 ~ /^[0-9]+$/ {
        split($NF, source, " "); sub(/cublas_api/, "cublas_v2", source[3]); print "#include <" source[3] ">\nstatic_assert(" source[1] " == " $2 ");" }' \
        "$TESTS"/../core/facts/*statuses.tsv >statuses.cc
    (($(grep -c static_assert statuses.cc) > 12))
    c++ -std=c++17 -fsyntax-only -I "$MID"/targets/*/include -I "$CUBLAS/include" statuses.cc
}

@test "each release's libraries export what the worker asks of them" {
    check_exports 11080 "$LEGACY"
    check_exports 12010 "$OLD"
    check_exports 12060 "$MID"
    check_exports 13020 "$NEW"
}

@test "the real stub is named as one, even where its path does not say so" {
    mkdir lib && cp "$MID"/targets/*/lib/stubs/libcuda.so lib/libcuda.so.1
    LD_LIBRARY_PATH=$PWD/lib run -2 cuenv bench "$MID"
    contains "$output" '[stub-at-runtime]'
}

@test "real libraries load with their own dependencies and report their versions, whatever LD_LIBRARY_PATH says" {
    make_fake_driver
    make_fake_toolkit 12.1
    local lib=$CUENV_SYSROOT/usr/local/cuda-12.1/lib64
    rm "$lib"/libcu{fft,rand,sparse}*
    ln -s "$OLD"/lib/lib{cufft.so.11,curand.so.10,cusparse.so.12,nvJitLink.so.12} "$lib"
    # They find no GPU behind the fake driver, and leak as they give up.
    ASAN_OPTIONS=detect_leaks=0 LD_LIBRARY_PATH=$MID/lib run -2 --separate-stderr cuenv bench "${lib%/*}" --json
    is "$(jq -r '[.runs[0].libraries[] | select(.path | startswith(env.OLD)) | "\(.name) \(.version)"] | sort | join(", ")' <<<"$output")" \
        'cufft 11.0.2, curand 10.3.2, cusparse 12.1.0, nvjitlink null'
    lacks "$output" "$MID"
}

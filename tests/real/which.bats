#!/usr/bin/env bats
# Holds `cuenv which` against what the real tools do, over seeded arrangements.
load ../support/common
load ../support/builds

setup() {
    isolate
    use_real_toolkits
    # The real tools see the real system.
    unset CUENV_SYSROOT
    ROOTS=()
    for release in 12.1 12.6 13.2; do ROOTS+=("$(cuenv exec $release -- printenv CUDA_HOME)"); done
    PLACES=("$OLD" "$MID" "$NEW" "${ROOTS[@]}")
    make_distribution "$WORK/distribution" "$OLD"
}

arrange() {
    RANDOM=$1
    arrangement=(PATH="$PATH")
    place() { picked=${PLACES[RANDOM % ${#PLACES[@]}]}; }
    for _ in 1 2; do place && ((RANDOM % 3)) && arrangement[0]=PATH=$picked/bin:${arrangement[0]#*=}; done
    ((RANDOM % 3)) || arrangement+=(CXX="$WORK/distribution/g++")
    for variable in CUDACXX=@/bin/nvcc CUDA_HOME=@ CUDA_PATH=@ CMAKE_PREFIX_PATH=@ LD_LIBRARY_PATH=@/lib LD_LIBRARY_PATH="$PARTIAL/lib:@/lib"; do
        place
        ((RANDOM % 3)) || arrangement+=("${variable/@/$picked}")
    done
    echo "arrangement $1: ${arrangement[*]}"
}

arranged() { env "${arrangement[@]}" "$@"; }
predicted() { arranged cuenv which --json | jq -r ".consumers[] | select(.name == \"$1\") | ${2:-.version[:4] // \"\"}"; }

@test "CMake" {
    printf 'cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\n' >CMakeLists.txt
    for seed in $(seq 10); do
        arrange "$seed"
        rm -rf build
        expected=$(predicted cmake)
        is "$(arranged cmake -B build 2>&1 | sed -n 's/.*CUDA compiler identification is NVIDIA \(....\).*/\1/p')" "$expected"
        [ -z "$expected" ] || is "$(CUDACXX=/other predicted cmake '"\(.version[:4]) \(.fixed)"')" "$expected true"
    done
}

@test "Meson" {
    echo "project('p', 'cuda')" >meson.build
    for seed in $(seq 6); do
        arrange "$seed"
        arranged sh -c 'command -v nvcc' || continue
        rm -rf build
        is "$(arranged meson setup build | sed -n 's/^Cuda compiler for the host.*(nvcc \(....\).*/\1/p')" "$(predicted meson)"
    done
}

@test "clang" {
    for seed in $(seq 30); do
        arrange "$seed"
        found=$(arranged clang -v 2>&1 | sed -n 's/^Found CUDA installation: \(.*\), version.*/\1/p')
        is "$([ -z "$found" ] || cuenv show "$found" --json | jq -r .id)" "$(predicted clang '.toolkit // ""')"
    done
}

@test "the loader" {
    for seed in $(seq 30); do
        arrange "$seed"
        path=$(predicted loader '.path // ""')
        [ -n "$path" ] || continue
        echo 'int cudaGetLastError(void); int main(void) { return cudaGetLastError(); }' | cc -x c - -x none "$path"
        is "$(arranged ldd a.out | awk '/libcudart/ { print $3 }')" "$path"
    done
}

@test "PyTorch" {
    python=$(real_tool torch)/bin/python
    for seed in $(seq 4); do
        arrange "$seed"
        found=$(arranged "$python" -c 'from torch.utils.cpp_extension import CUDA_HOME; print(CUDA_HOME or "")' | tail -n 1)
        is "$([ -z "$found" ] || cuenv show "$found" --json | jq -r .id)" "$(predicted pytorch '.toolkit // ""')"
    done
}

# PYTHON CODE: the id of the toolkit whose NVRTC is loaded after CODE.
nvrtc_loaded_by() {
    local path
    path=$(arranged "$1" -c "$2
print(next(line.split()[-1] for line in open('/proc/self/maps') if '/libnvrtc.so' in line))" 2>/dev/null) || return 0
    arranged cuenv show "${path%/*}" --json | jq -r .id
}

@test "CuPy and Numba, which take the newest NVRTC that loads" {
    bare=$(real_tool cupy) with_wheels=$(HOME=$REAL_HOME "$TESTS/real/wheels" cupy)
    nvrtc=$(echo "$with_wheels"/lib/python3*/site-packages/nvidia/cuda_nvrtc)
    for extra in '' "LD_LIBRARY_PATH=$nvrtc/lib" "CUDA_PATH=$nvrtc" "CONDA_PREFIX=$LEGACY" "VIRTUAL_ENV=$with_wheels"; do
        arrangement=(VIRTUAL_ENV="$bare" ${extra:+"$extra"})
        python=$(arranged printenv VIRTUAL_ENV)/bin/python
        echo "with $extra"
        is "$(nvrtc_loaded_by "$python" 'import cupy; cupy.cuda.nvrtc.getVersion()')" "$(predicted cupy '.toolkit // ""')"
        [[ $python == "$bare"/* ]] || continue
        is "$(nvrtc_loaded_by "$python" 'from numba.cuda.cudadrv import libs; libs.open_cudalib("nvrtc")')" \
            "$(predicted numba '.toolkit // ""')"
    done
}

@test "JAX" {
    jax=$(HOME=$REAL_HOME "$TESTS/real/wheels" jax)
    for extra in "PATH=${ROOTS[0]}/bin:$PATH" "CUDA_HOME=$MID" "CUDA_ROOT=${ROOTS[1]}"; do
        arrangement=(VIRTUAL_ENV="$jax" "$extra")
        found=$(arranged "$jax/bin/python" -c 'from jax._src.lib import cuda_path; print(cuda_path)')
        is "$(arranged cuenv show "$found/bin" --json | jq -r .id)" "$(predicted jax .toolkit)"
    done
}

@test "compare --shell names the header and the library that nvcc and cc really take" {
    echo '#include <cufft.h>' >uses.cu && echo 'int main() {}' >>uses.cu
    for seed in $(seq 8); do
        RANDOM=$seed
        arrangement=(PATH="${PLACES[RANDOM % 6]}/bin:$PATH")
        for variable in NVCC_PREPEND_FLAGS='--include-path=@/include --library-path=/none,@/lib' \
            NVCC_APPEND_FLAGS='-isystem @/include -L @/lib' CPATH=@/include CPLUS_INCLUDE_PATH=@/include LIBRARY_PATH=@/lib; do
            folder=${PLACES[RANDOM % 3]}/targets/x86_64-linux
            ((RANDOM % 2)) || arrangement+=("${variable//@/$folder}")
        done
        echo "arrangement $seed: ${arrangement[*]}"
        used=$(arranged cuenv compare --shell --json)
        for compiler in nvcc 'cc -x c++'; do
            # shellcheck disable=SC2086
            header=$(arranged $compiler -M uses.cu | grep -o -m 1 '[^ ]*/cufft\.h') || continue
            is "$(realpath "$header")" "$(jq -r ".shell.${compiler%% *}.cufft.compiler.path" <<<"$used" | xargs realpath)"
        done
        echo 'int main() {}' >empty.c
        library=$(arranged cc empty.c -lcufft -Wl,--trace | grep 'libcufft') || continue
        is "$(realpath "$library")" "$(jq -r .shell.cc.cufft.linker.path <<<"$used" | xargs realpath)"
    done
}

@test "the loader's glibc-hwcaps folders" {
    mkdir -p lib/glibc-hwcaps/x86-64-v{2,9}
    cp -L "$OLD/lib/libcudart.so.12" lib && ln -s "$MID/lib/libcudart.so.12" lib/glibc-hwcaps/x86-64-v2
    ln -s "$PARTIAL/lib/libcudart.so.12" lib/glibc-hwcaps/x86-64-v9
    echo 'int cudaGetLastError(void); int main(void) { return cudaGetLastError(); }' | cc -x c - -x none lib/libcudart.so.12
    arrangement=(PATH="$OLD/bin:$PATH" LD_LIBRARY_PATH="$PWD/lib")
    loaded=$(arranged ldd a.out | awk '/libcudart/ { print $3 }')
    contains "$loaded" x86-64-v2
    is "$(predicted loader .path)" "$loaded"
    contains "$(arranged cuenv inspect a.out --json)" "$loaded"
}

@test "after a selection every tool agrees, and wheels are named as fixed" {
    arrangement=(PATH="$NEW/bin:$PATH" CXX="$WORK/distribution/g++" CUDACXX="$OLD/bin/nvcc" CUDA_HOME="$NEW" CMAKE_PREFIX_PATH="$OLD")
    is "$(arranged cuenv exec 12.6 -- cuenv which --json | jq -c '[.consumers[] | select(.fixed | not).version | values] | unique')" '["12.6.3"]'
    # A conda environment's folder holds other libraries too, so it stays on the list.
    contains "$(LD_LIBRARY_PATH=$PARTIAL/lib arranged cuenv exec 12.6 -- cuenv which)" '≠ loader'
    VIRTUAL_ENV=$(real_tool torch) run -0 cuenv exec 12.6 -- cuenv which
    contains "$output" '≠ wheels'
    contains "$output" 'no selection can change this'
}

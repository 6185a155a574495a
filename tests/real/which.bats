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

@test "after a selection every tool agrees, and wheels are named as fixed" {
    arrange 3
    is "$(arranged cuenv exec 12.6 -- cuenv which --json | jq -c '[.consumers[].version | values] | unique')" '["12.6.3"]'
    VIRTUAL_ENV=$(real_tool torch) run -0 cuenv exec 12.6 -- cuenv which
    contains "$output" '≠ wheels'
    contains "$output" 'no selection can change this'
}

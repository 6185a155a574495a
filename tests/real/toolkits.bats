#!/usr/bin/env bats
load ../support/common
load ../support/builds

setup() {
    isolate
    use_real_toolkits
}

@test "each real toolkit is listed with its release, and none has a mismatch" {
    is "$(cuenv list --json | jq -r '[.toolkits[] | "\(.version[:4]) \(.can_compile)"] | join(",")')" '13.2 true,12.6 true,12.1 true,12.0 false,11.8 false'
    is "$(cuenv list --json | jq '[.toolkits[] | .problems[], (.components[].status | select(. == "mismatch"))] | length')" 0
}

@test "what is read from the files is what the programs say" {
    for toolkit in "$OLD" "$MID" "$NEW"; do
        for program in nvcc ptxas; do
            contains "$("$toolkit/bin/$program" --version)" "V$(listed "$toolkit" .components.$program.library)"
        done
        contains "$(readelf -d "$toolkit/lib/libcufft.so")" "soname: [$(listed "$toolkit" .components.cufft.soname)]"
        is "$(listed "$toolkit" '.components.cufft | .header == .library and .stub_path != null')" true
    done
}

@test "the table of architectures agrees with each nvcc" {
    for toolkit in "$OLD" "$MID" "$NEW"; do
        codes=$("$toolkit/bin/nvcc" --list-gpu-code | tr -dc '0-9\n' | sort -n)
        is "$(listed "$toolkit" .architectures)" "sm_$(head -n 1 <<<"$codes")-$(tail -n 1 <<<"$codes")"
    done
}

@test "compare --shell shows 12.6 headers meeting the 11.8 runtime, as cc and the loader do" {
    export CPATH=$MID/targets/x86_64-linux/include LIBRARY_PATH=$LEGACY/lib LD_LIBRARY_PATH=$LEGACY/lib
    used() { cuenv compare --shell --json | jq -r ".shell.cc.cudart.$1"; }
    is "$(used status)" mismatch
    contains "$(cuenv compare --shell)" 'cudart: the compiler takes 12.6, but the linker takes 11.8.89'
    printf '#include <cuda_runtime_api.h>\nint main(void) { return cudaGetLastError(); }\n' >main.c
    run -0 cc -H main.c -lcudart -Wl,--trace
    contains "$output" "$(used compiler.path)"
    is "$(realpath "$(grep -m 1 libcudart <<<"$output")")" "$(realpath "$(used linker.path)")"
    contains "$(ldd a.out)" "$(used loader.path)"
}

@test "NVIDIA's wheels for CUDA 11, 12 and 13 are listed, and a program builds on them" {
    wheels() { /usr/bin/python3 -m venv "$1" && HOME=$REAL_HOME "$1/bin/pip" install --quiet --no-deps "${@:2}"; }
    wheels 11 nvidia-cuda-runtime-cu11==11.8.89
    wheels 12 nvidia-cuda-runtime-cu12==12.4.127 nvidia-cuda-nvcc-cu12==12.4.131
    wheels 13 nvidia-cuda-runtime==13.0.96 nvidia-{cuda-nvcc,cuda-crt,nvvm}==13.0.88 nvidia-cuda-cccl==13.0.85
    is "$(CUENV_SEARCH_PATH=$PWD cuenv list --json | jq -r '[.toolkits[] | "\(.origin) \(.version) \(.can_compile)"] | join(",")')" \
        'pip 13.0 true,pip 12.4.1 false,pip 11.8.0 false'
    printf '#include <cuda_runtime_api.h>\n#include <stdio.h>\nint main(void) { printf("%%d", CUDART_VERSION); cudaGetLastError(); }\n' | tee main.c >main.cu
    is "$(cuenv exec ./12 -- sh -c 'cc main.c -lcudart && ./a.out')" 12040
    is "$(cuenv exec ./13 -- sh -c 'nvcc main.cu -cudart shared && ./a.out')" 13000
}

@test "the table of series agrees with NVIDIA's newest compilers" {
    /usr/bin/python3 -m venv venv
    for build in 13.4.59 13.5.37; do
        HOME=$REAL_HOME venv/bin/pip install --quiet --no-deps --target "$build/site-packages" nvidia-cuda-{nvcc,crt}=="$build"
        kit=$PWD/$build/site-packages/nvidia/cu13
        touch "$kit/include/cuda_runtime_api.h"
        IFS=$'\t' read -r _ _ _ ptx gcc clang _ architectures _ < <(grep "^${build%.*}" "$TESTS/../core/facts/series.tsv")
        is "$("$kit/bin/nvcc" --list-gpu-code | tr -dc '0-9\n' | sort -n | xargs)" "$architectures"
        is "$("$kit/bin/ptxas" --list-version | tail -n 1)" "$ptx"
        is "$(cuenv show "$kit" --json | jq -r '"\(.gcc_max) \(.clang_max)"')" "$gcc $clang"
    done
}

@test "every file of a real toolkit belongs to a component" {
    # shellcheck disable=SC2046
    cc -I"$TESTS/.." -I"$CUENV_BUILD" -o unclaimed -x c - "$TESTS/../core/facts/offers.c" $(pkg-config --cflags --libs glib-2.0) <<'SOURCE'
#include "core/facts/offers.h"
#include <stdio.h>
int main(int count, char **names) {
    for (int i = 1; i < count; i++)
        if (!cu_offer_of_file(CU_OFFERED_HEADER, names[i]) && !cu_offer_of_file(CU_OFFERED_LIBRARY, names[i]))
            puts(names[i]);
}
SOURCE
    for toolkit in "$OLD" "$MID" "$NEW"; do
        mapfile -t names < <(find "$toolkit"/targets/*/{include,lib,lib/stubs} -mindepth 1 -maxdepth 1 -printf '%f\n' | grep -vxE 'stubs|cmake')
        is "$(./unclaimed "${names[@]}" stdio.h)" stdio.h
    done
}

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

#!/usr/bin/env bats
# Kept results and snapshots that 0.1.0 really wrote, on the fake GPU.
load ../support/common
load ../support/gpu

setup() {
    isolate
    RELEASED=$(real_tool released)/bin/cuenv
    make_fake_driver
    make_fake_toolkit 12.6
    export CUDA_HOME=$CUENV_SYSROOT/usr/local/cuda-12.6
}

@test "its kept results are compared with, and stay whole beside the new workloads" {
    FAKE_GPU_RATE=2 "$RELEASED" bench
    local before
    before=$("$RELEASED" bench --kept --json | jq -c .kept)
    run -1 cuenv bench --check
    is "$(grep -c "50% below this GPU's best" <<<"$output")" 3
    is "$(cuenv bench --kept --json | jq -c '.kept[:3]')" "$before"
    is "$("$RELEASED" bench --kept --json | jq '.kept | length')" 10
}

@test "its snapshots are compared with new ones, figures included" {
    SLURMD_NODENAME=old FAKE_GPU_RATE=5000 "$RELEASED" snapshot --throughput >all
    for node in a b; do SLURMD_NODENAME=$node FAKE_GPU_RATE=10000 cuenv snapshot --throughput; done >>all
    run -1 cuenv diff --json all
    is "$(jq -c '[.garbled_count, (.throughput[] | .node, .workload, .gb_per_s)]' <<<"$output")" \
        '[0,"old","fft",450,"old","rand",600,"old","spmv",400]'
}

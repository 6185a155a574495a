#!/usr/bin/env bats
# `cuenv bench --check` and `--gpu all`, on four fake GPUs of one model.
# shellcheck disable=SC2030,SC2031 # each test has its own variables
load ../support/common
load ../support/gpu
load ../support/terminal

setup() {
    isolate
    make_fake_driver
    make_fake_toolkit 12.6
    export CUDA_HOME=$CUENV_SYSROOT/usr/local/cuda-12.6 FAKE_GPU_COUNT=4 FAKE_GPU_ALIKE=1
}

field() { jq -r "[$1] | map(tostring) | join(\" \")" <<<"$output"; }

# CODE TEXT: that is the only finding, and it is GPU 2's.
finds() {
    run -1 cuenv bench --check --workload rand --no-keep --json
    is "$(field '.verdict, .findings[].code, .runs[].verdict')" "unhealthy $1 healthy healthy unhealthy healthy"
    contains "$(field '.findings[] | .summary, .evidence[]')" "$2"
}

@test "healthy GPUs pass, though they differ a little and reach their power cap" {
    FAKE_GPU_RATE=1,0.9,1.05,1 run -0 cuenv bench --check
    contains "$output" 'Healthy: 4 GPUs, and 44 results verified'
    no_workers
    CUDA_HOME='' FAKE_GPU_COUNT=1 FAKE_GPU_ARCH=75 run -0 cuenv bench --check
    contains "$output" 'Healthy: 1 GPU, and 7 results verified'
}

@test "each kind of trouble is a finding on its own GPU" {
    FAKE_GPU_THROTTLE=4,4,36,4 finds gpu-throttled 'power cap, heat'
    FAKE_GPU_THROTTLE=1,2,128,0 finds gpu-throttled 'power brake'
    FAKE_GPU_WIDTH=16,16,8,16 finds link-narrowed 'PCIe 4 x8 under load, and could have 4 x16'
    FAKE_GPU_GENERATION=4,4,1,4 finds link-narrowed 'PCIe 1 x16'
    FAKE_GPU_UNCORRECTED=0,0,3,0 finds memory-errors '(uncorrected ECC errors: 3)'
    FAKE_GPU_CORRECTED=0,0,9,0 finds memory-errors '(corrected ECC errors: 9)'
    FAKE_GPU_RETIRED=0,0,2,0 finds memory-errors 'retired pages: 2'
    FAKE_GPU_REMAPPED=0,0,1,0 finds memory-errors 'remapped rows: 1'
    FAKE_GPU_RATE=1,1,0.7,1 finds gpu-slow '30% below the other GPUs'
    FAKE_GPU_LOST=0,0,1,0 finds gpu-lost 'fallen off the bus'
}

@test "a wrong result is a finding, and a missing library leaves no verdict" {
    FAKE_GPU_FAULT=cublasLtMatmul:wrong run -1 cuenv bench --check --gpu 1 --type bf16 --workload gemm --json
    is "$(field '.findings[].code, .runs[].gpu_index')" 'wrong-result 1'
    rm "$CUDA_HOME"/lib64/libcublasLt*
    run -2 cuenv bench --check --workload rand,gemm
    is "$(grep -c 'has no libcublasLt' <<<"$output")" 1
    contains "$output" 'No verdict'
    CUDA_VISIBLE_DEVICES='' run -2 cuenv bench --check
    contains "$output" '[gpu-hidden]'
}

@test "a GPU is set against its own best, but not against another model, and not while it is busy" {
    cuenv bench --check --workload rand
    FAKE_GPU_RATE=0.6 run -1 cuenv bench --check --workload rand
    contains "$output" "40% below this GPU's best"
    FAKE_GPU_RATE=0.6 FAKE_GPU_UTILISATION=90 FAKE_GPU_USERS=0:9:1:90 run -0 cuenv bench --check --gpu 0 --workload rand
    contains "$output" 'its speed is not judged'
    unset FAKE_GPU_ALIKE
    FAKE_GPU_RATE=1,1,0.3,1 run -0 cuenv bench --check --workload rand --no-keep
}

@test "--gpu all shows them side by side, with the odd one marked" {
    FAKE_GPU_RATE=1000,1000,500,1000 run -0 cuenv bench --gpu all --workload fft
    is "$(grep '^fft c2c' <<<"$output" | tr -s ' ')" 'fft c2c 4096 single 90.0 GB/s 90.0 GB/s ! 45.0 GB/s 90.0 GB/s'
    run -0 cuenv bench --gpu all --workload fft --csv
    is "$(awk -F , '{ print $NF }' <<<"$output" | xargs)" 'gpu_index 0 1 2 3'
}

@test "a burn-in keeps checking, and notices one wrong bit that comes later" {
    run -0 --separate-stderr cuenv bench --check --seconds 2 --gpu 0 --type bf16 --json
    is "$(field '.results[] | select(.workload != "transfer") | .checks > 1')" 'true true true true'
    (sleep 2.5 && touch flip) 3>&- &
    FAKE_GPU_BIT_FLIP=flip run -1 --separate-stderr cuenv bench --check --seconds 20 --gpu 0 --workload gemm --type bf16
    contains "$output" 'differs from the same product a moment before'
    no_workers
}

@test "a snapshot carries the slowest GPU's figures and the findings, and diff names the node" {
    export FAKE_GPU_COUNT=2
    SLURMD_NODENAME=a FAKE_GPU_RATE=10000 cuenv snapshot --throughput >a.json
    sed 's/"host":"a"/"host":"b"/' a.json >b.json
    SLURMD_NODENAME=c FAKE_GPU_RATE=10000,5000 FAKE_GPU_WIDTH=16,8 cuenv snapshot --throughput >c.json
    run -1 cuenv diff <(cat a.json b.json c.json)
    contains "$output" 'link-narrowed, gpu-slow'
    contains "$output" 'c: bf16 runs at 10 TFLOP/s, and the median is 20'
    contains "$output" 'c: to-gpu runs at 17 GB/s, and the median is 33'
    contains "$output" 'c: fft runs at 450 GB/s'
    # With the longest name that a host can have, each part still fills exactly one of srun's messages.
    SLURMD_NODENAME=$(printf 'n%.0s' {1..64}) SLURM_STEP_ID=0 cuenv snapshot --throughput | fold -b -w 1024 >parts
    while read -r part; do jq -e .tflop_per_s.fp8 <<<"$part"; done <parts
}

# TEXT [ARGUMENT...]: GPU 0 passes, and the output says why its speed was left out.
is_unjudged() {
    run -0 cuenv bench --check --gpu 0 --workload rand,fft "${@:2}"
    contains "$output" "GPU 0 $1"
    contains "$output" 'Speed not judged: GPU 0.'
}

@test "speed is not judged beside a program that rests at the start or comes later, or with a wide spread" {
    export FAKE_GPU_COUNT=1
    cuenv bench --check --workload rand,fft
    export FAKE_GPU_RATE=0.5
    FAKE_GPU_USERS=0:9:1:0 is_unjudged 'had another program on it'
    FAKE_GPU_CHANGE_AT=3 FAKE_GPU_LATER_USERS=0:9:1:90 is_unjudged 'became busy'
    FAKE_GPU_STUTTER=3 is_unjudged 'gave unsteady figures'
    FAKE_GPU_USERS=0:9:1:0 run -0 cuenv bench --check --workload rand --json
    is "$(field '.runs[] | .gpu_was_busy, .speed_judged')" 'true false'
    # In a container, NVML may know even cuenv's own worker by another id.
    export FAKE_GPU_OWN_PID=4999999
    FAKE_GPU_USERS=0:9:1:0 is_unjudged 'had another program on it'
    run -1 cuenv bench --check --workload rand
    contains "$output" "50% below this GPU's best"
}

@test "a burn-in that slows partway is a finding, unless another program came" {
    export FAKE_GPU_CHANGE_AT=20 FAKE_GPU_LATER_RATE=0.5
    run -1 cuenv bench --check --gpu 0 --workload rand,fft --seconds 2 --no-keep
    contains "$output" 'slowed by 50% during the burn-in'
    FAKE_GPU_LATER_USERS=0:9:1:90 is_unjudged 'became busy with another program partway' --seconds 2
    FAKE_GPU_LATER_RATE=0.8 run -0 cuenv bench --check --gpu 0 --workload rand,fft --seconds 1
    lacks "$output" 'not judged'
}

@test "a snapshot of a busy GPU says so, and has no figure for diff to call slow" {
    export FAKE_GPU_COUNT=1
    cuenv snapshot --throughput >a.json
    FAKE_GPU_RATE=0.5 FAKE_GPU_USERS=0:9:1:0 cuenv snapshot --throughput >b.json 2>said
    contains "$(<said)" 'GPU 0 had another program on it'
    run -1 cuenv diff a.json b.json
    contains "$output" 'busy, so its speed is not recorded'
    lacks "$output" 'runs at'
}

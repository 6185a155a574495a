#!/usr/bin/env bats
# On fake libraries, whose clock makes cuRAND 96% of the fill rate, cuFFT 90% and SpMV 80% of the copy rate.
# shellcheck disable=SC2154 # bats sets stderr
load ../support/common
load ../support/gpu
load ../support/terminal

setup() {
    isolate
    make_fake_driver
    make_fake_toolkit 12.6
    export CUDA_HOME=$CUENV_SYSROOT/usr/local/cuda-12.6
}

field() { jq -r "[$1] | map(tostring) | join(\" \")" <<<"$output"; }
kept_file() { echo "$HOME"/.local/share/cuenv/bench/*.json; }

# CODE CAUSE FIX [ARGUMENT...]: the whole run fails, with no figure in any form.
fails_with() {
    run -2 --separate-stderr cuenv bench "${@:4}"
    is "$output" ''
    contains "$stderr" "$2"
    contains "${stderr#*fix: }" "$3"
    is "$(grep -c "\[$1\]" <<<"$stderr")" 1
    run -2 --separate-stderr cuenv bench --json "${@:4}"
    is "$(field '.results | unique_by(.gb_per_s, .verified, .fault.code)[] | .gb_per_s, .percent_of_ceiling, .verified, .fault.code')" "null null false $1"
}

@test "the active toolkit's three workloads are verified, counted and set against their ceilings" {
    run -0 cuenv bench --json
    is "$(field '.results[] | .workload, .verified, (.percent_of_ceiling | round), .ceiling')" 'rand true 96 fill fft true 90 copy spmv true 80 copy'
    is "$(field '.results[].gb_per_s * 1000 | round')" '120 90 80'
    is "$(field '.results[0].gsample_per_s * 1000, .results[1].gflop_per_s * 10000 | round')" '30 3375'
    is "$(field '[.results[].toolkit] | unique[]')" "$(listed "$CUDA_HOME" .id)"
    is "$(field '.runs[0].libraries[] | select(.name == "cufft") | .version, .path')" "11.3.0 $CUDA_HOME/lib64/libcufft.so.11"
    run -0 cuenv bench
    contains "$output" '90.0% of copy ✓'
    contains "$output" "$CUDA_HOME/lib64/libcurand.so.10"
    no_workers
}

@test "every kind of case verifies" {
    run -0 --separate-stderr cuenv bench --all --size 256,8192 --generator philox,sobol32 --no-keep --json
    is "$(field '.results | length, all(.verified)')" '35 true'
    is "$(field '[.results[] | select(.workload == "fft").percent_of_ceiling | round] | unique[]')" 90
    [[ ! -e $HOME/.local/share/cuenv/bench ]]
}

@test "a 2D and a 3D transform verify" {
    FAKE_GPU_MIB=80 run -0 cuenv bench --workload fft --transform r2c --size 1024x1024,128x128x128 --json
    is "$(field '.results[].verified')" 'true true'
}

@test "the fastest sparse method that the library offers is taken" {
    make_fake_toolkit 12.0 -DWITHOUT_SLICES
    run -0 cuenv bench 12.6 12.0 --workload spmv,spmm --json
    is "$(field '.results[].method')" 'sliced ELL CSR, ALG2 CSR, ALG2 CSR, ALG2'
    FAKE_GPU_FAULT=cusparseCreateSlicedEll:10 run -0 cuenv bench --workload spmv --json
    is "$(field '.results[].method')" 'CSR, ALG2'
    FAKE_GPU_FAULT=cusparseSpMV_bufferSize:4 run -2 cuenv bench --workload spmv
    contains "$output" 'cuSPARSE does not support this GPU'
}

@test "an output that is wrong, unwritten or one value short gives no figure" {
    local fault
    for fault in rand/curandGenerate:{wrong,skip,short} fft/cufft{Forward,Inverse}:wrong fft/cufftXtExec:{skip,short} \
        spmv/cusparseSpMV:{wrong,skip,short} spmm/cusparseSpMM:{wrong,short} fft/cudaMemcpyAsync:skip gemm/cublasLtMatmul:{wrong,skip,short} transfer/cudaMemcpyAsync:skip; do
        FAKE_GPU_COUNT=2 FAKE_GPU_FAULT=${fault#*/} run -2 --separate-stderr cuenv bench --workload "${fault%/*}" --json
        is "$fault $(field '.results | map([.gb_per_s, .verified, .fault.code]) | unique[][]')" "$fault null false wrong-result"
    done
    [[ ! -e $(kept_file) ]]
}

@test "no driver, a stub and a driver too old are named from files" {
    make_fake_driver 470.1
    fails_with driver-too-old 'needs driver 525 or later, and this is 470.1' 'Update the driver'
    mkdir "$WORK/stubs" && cp "$CUENV_SYSROOT/usr/lib/libcuda.so.1" "$WORK/stubs"
    LD_LIBRARY_PATH=$WORK/stubs fails_with stub-at-runtime "$WORK/stubs/libcuda.so.1 is a stub" LD_LIBRARY_PATH
    rm "$CUENV_SYSROOT"/usr/lib/libcuda*
    fails_with driver-missing 'no NVIDIA driver' "Install NVIDIA's driver"
}

@test "what the driver refuses gets its cause and its fix" {
    FAKE_GPU_FAULT=cuInit:100 fails_with no-gpu 'finds no GPU' nvidia-smi
    FAKE_GPU_COUNT=0 fails_with no-gpu 'finds no GPU' nvidia-smi
    CUDA_VISIBLE_DEVICES='' fails_with gpu-hidden "CUDA_VISIBLE_DEVICES=''" Unset
    FAKE_GPU_FAULT=cuInit:34 fails_with stub-at-runtime 'cuInit gave status 34' LD_LIBRARY_PATH
    FAKE_GPU_FAULT=cuInit:803 fails_with driver-mismatch 'cuInit gave status 803' Reboot
    FAKE_GPU_FAULT=cudaSetDevice:35 fails_with driver-too-old 'gave status 35' 'Update the driver'
    FAKE_GPU_FAULT=cudaSetDevice:46 fails_with gpu-taken 'to itself' 'another GPU'
    FAKE_GPU_FAULT=cudaSetDevice:719 fails_with call-failed 'cudaSetDevice gave status 719: a fake error' doctor
    FAKE_GPU_FAULT=cuInit:999 fails_with driver-stuck 'cuInit gave status 999' doctor
    FAKE_GPU_ARCH=35 fails_with arch-unsupported 'needs sm_50 or later' 'cuenv bench auto'
    fails_with no-such-gpu 'no GPU 3' --gpu --gpu 3
}

@test "buffers shrink to the free memory, but not towards the cache" {
    FAKE_GPU_MIB=40 run -0 cuenv bench --workload rand --json
    is "$(field '.runs[].buffer_bytes')" $((4 << 20))
    FAKE_GPU_MIB=40 FAKE_GPU_CACHE=$((2 << 20)) fails_with out-of-memory 'has 40 MiB free' 'End the programs'
    run -2 cuenv bench --workload fft --size 1048576
    contains "$output" '[out-of-memory]'
}

@test "a missing or broken library costs only its own workload" {
    rm "$CUDA_HOME"/lib64/libcufft*
    echo text >"$CUDA_HOME/lib64/libcurand.so.10"
    run -2 --separate-stderr cuenv bench --json
    is "$(field '.results[] | .fault.code, .verified')" 'install-damaged false library-not-found false null true'
    contains "$stderr" 'cuenv install 12.6 --with cufft'
    is "$(field '.results[1].fault | (.fix | type), .steps[].kind')" 'string install'
    rm "$CUDA_HOME"/lib64/libcudart*
    fails_with library-not-found 'has no libcudart.so' 'cuenv install 12.6'
}

@test "a crash or a hang costs only its own workload, and leaves no worker" {
    CUENV_GPU_TIMEOUT=1 FAKE_GPU_FAULT='curandCreateGenerator:crash cufftPlanMany:hang' run -2 --separate-stderr cuenv bench --json
    is "$(field '.results[] | .fault.code, .verified')" 'worker-crashed false worker-hung false null true'
    contains "$stderr" 'Segmentation fault'
    no_workers
    FAKE_GPU_FAULT=cuInit:crash fails_with worker-crashed 'ended by a signal' doctor
}

@test "no worker outlives a cuenv that is killed" {
    FAKE_GPU_FAULT=cufftPlanMany:hang cuenv bench --live >/dev/null 3>&- &
    eventually has_worker measure
    kill -9 $!
    eventually no_workers
}

@test "another toolkit on LD_LIBRARY_PATH is not loaded" {
    make_fake_toolkit 12.1 -DSPEED=0.5
    LD_LIBRARY_PATH=$CUENV_SYSROOT/usr/local/cuda-12.1/lib64 run -0 cuenv bench --json
    lacks "$output" cuda-12.1
    is "$(field '.results[1].percent_of_ceiling | round')" 90
}

@test "a race calls a difference only beyond the noise" {
    make_fake_toolkit 12.1 -DSPEED=0.5
    make_fake_toolkit 12.4 -DSPEED=0.99
    run -0 cuenv bench 12.1 12.6 --workload fft --json
    is "$(field '.race[] | .winner, (.against_fastest[] | (.percent | round), .verdict)')" "$(listed "$CUDA_HOME" .id) -50 slower"
    run -0 cuenv bench 12.1 12.4 12.6 --workload fft --json
    is "$(field '.race[] | .winner, .against_fastest[].verdict')" 'null slower same'
    run -0 cuenv bench 12.1 12.4 12.6 --workload fft
    [[ $output =~ -50%.*level.*level ]]
    lacks "$output" wins
}

@test "a later run shows a regression after a driver or toolkit change, for as long as it lasts" {
    run -0 cuenv bench --workload fft
    lacks "$output" 'best kept'
    make_fake_driver 590.2
    for _ in first second; do
        FAKE_GPU_RATE=0.9 run -0 cuenv bench --workload fft
        contains "$output" '10.0% slower than the best kept'
        contains "$output" 'CUDA 12.6, driver 580.1'
    done
    make_fake_toolkit 12.1 -DSPEED=0.5
    run -0 cuenv bench 12.1 --workload fft --json
    is "$(field '.results[] | (.change.percent | round), .best_kept.version')" '-50 12.6'
    run -0 cuenv bench --kept --json
    is "$(field '.kept[] | .version, .driver')" '12.6 580.1 12.6 590.2 12.1 590.2'
    run -0 cuenv bench --kept
    contains "$output" 590.2
}

@test "another GPU or MIG slice under the same home, or another size of buffer, is not compared" {
    cuenv bench --workload rand
    FAKE_GPU_UUID=7 FAKE_GPU_RATE=0.5 run -0 cuenv bench --workload rand --json
    is "$(field '.results[].change')" null
    FAKE_GPU_SLICE=1 FAKE_GPU_RATE=0.5 run -0 cuenv bench --workload rand --json
    is "$(field '.results[].change')" null
    FAKE_GPU_MIB=20 FAKE_GPU_RATE=0.5 run -0 cuenv bench --workload rand --json
    is "$(field '.results[].change')" null
}

@test "runs at the same time lose none of each other's records" {
    for size in 256 512 1024 2048; do
        cuenv bench --workload fft --size $size >/dev/null 3>&- &
    done
    wait
    is "$(jq '.results | length' "$(kept_file)")" 4
}

@test "kept results from a newer cuenv, or damaged ones, are refused and left alone" {
    cuenv bench --workload rand
    local content
    for content in '{"version": 2}/format 2, from a newer cuenv' '{"version": 1, "results": [3]}/does not hold' '{"ver/.json:'; do
        echo "${content%%/*}" >"$(kept_file)"
        run -0 cuenv bench --workload rand
        contains "$output" "${content#*/}"
        contains "$output" '96.0% of fill'
        is "$(<"$(kept_file)")" "${content%%/*}"
        run -2 cuenv bench --kept
    done
}

@test "a busy GPU is said, and its figures are not kept" {
    FAKE_GPU_UTILISATION=80 FAKE_GPU_USERS=0:99:1:80 run -0 cuenv bench --workload rand
    contains "$output" 'already busy'
    [[ ! -e $(kept_file) ]]
    FAKE_GPU_UTILISATION=80 run -0 cuenv bench --workload rand
    lacks "$output" busy
}

@test "the live stream has five figures a second for each library, with the GPU's readings" {
    FAKE_GPU_COUNT=2 run -0 cuenv bench --seconds 2 --gpu 1 --json
    is "$(jq -s 'group_by(.workload) | length == 3 and all(length >= 8)' <<<"$output")" true
    is "$(jq -sc 'last.gpu | [.name, .temperature_c, .power_w, .throttle_reasons]' <<<"$output")" '["Fake GPU B",42,123,["power cap"]]'
    no_workers
}

@test "a live stream ends well on Ctrl-C, and by itself when nothing is left to measure" {
    run -0 timeout --preserve-status --signal INT 1 cuenv bench --live
    contains "${output##*of copy}" libcusparse.so
    FAKE_GPU_FAULT=cufftPlanMany:5 run -2 timeout 10 cuenv bench --live --workload fft
    contains "$output" 'cufftPlanMany gave status 5'
}

@test "CSV keeps text as text, and what NVML does not know is empty" {
    FAKE_GPU_NAME='=A,"B"' FAKE_GPU_FAULT=nvmlDeviceGetPowerUsage:3 run -0 cuenv bench --seconds 1 --csv --workload spmv --matrix irregular
    is "$(python3 -c 'import csv, sys
row = list(csv.DictReader(sys.stdin))[-1]
print(row["method"], row["gpu_name"], row["gpu_power_w"], row["gpu_temperature_c"], row["verified"], sep="|")' <<<"$output")" "CSR, ALG2|'=A,\"B\" A||41|true"
}

@test "bad options are refused by name" {
    local case
    for case in '--size 1000/--size takes all' '--size=/--size takes all' '--gpu x/--gpu takes a whole number' '--seconds 0/--seconds takes' \
        '--json --csv/not both' '--live 12.6 12.6/one toolkit' '--live --all/one case of each' '--kept 12.6/--kept lists' '99/99' \
        '--check 12.6 12.6/one toolkit' '--check --live/burn-in' '--gpu all --seconds 1/burn-in' '--type fp8/--type applies to none'; do
        # shellcheck disable=SC2086
        run -2 cuenv bench ${case%/*}
        contains "$output" "${case#*/}"
    done
    CUENV_GPU_TIMEOUT=soon fails_with worker-not-started "CUENV_GPU_TIMEOUT is 'soon'" Correct
    CUDA_HOME='' run -2 cuenv bench
    contains "$output" 'no toolkit is active'
}

@test "an option that no chosen workload has is refused" {
    run -2 cuenv bench --workload rand --size 256
    contains "$output" '--size applies to none'
}

@test "a repeated option adds to a list, and is refused where it takes one value" {
    run -0 cuenv bench --workload fft --size 256 --workload=rand --size 512,256 --gpu 0 --gpu 0 --json --json
    is "$(field '.results[] | .size // .workload')" 'rand 256 512'
    run -2 cuenv bench --gpu 1 --gpu 0
    contains "$output" '--gpu takes one value, and was given two'
}

@test "each case stands against a bound that applies to it, or says that none is known" {
    FAKE_GPU_PASSES=3 run -0 cuenv bench --workload fft,spmv,rand --matrix irregular --distribution normal --json
    is "$(field '.results[].bound, (.results[1] | .percent_of_bound, .percent_of_ceiling | round)')" 'null 3 copies null 90 30'
    FAKE_GPU_PASSES=3 run -0 cuenv bench --workload fft,spmv --matrix irregular
    contains "$output" '90.0% of 3 copies'
    contains "$output" 'no known bound'
    FAKE_GPU_FAULT=cudaStreamBeginCapture:900 run -0 cuenv bench --workload fft --json
    is "$(field '.results[] | .bound, .verified')" 'null true'
    FAKE_GPU_PASSES=192 run -0 cuenv bench --workload fft --json
    is "$(field '.results[].bound')" null
    run -0 cuenv bench --workload fft --size 8192,16384 --json
    is "$(field '.results[].bound')" 'copy null'
}

@test "random numbers take two streams where that is faster" {
    FAKE_GPU_OVERLAP=1.03 run -0 cuenv bench --workload rand --json
    is "$(field '.results[] | .method, .verified, (.percent_of_bound | round)')" 'dynamic ordering, two streams true 99'
}

@test "matrix products verify in every type, and one that the GPU lacks is skipped" {
    run -0 cuenv bench --workload gemm --json
    is "$(field '.results[] | .type, .verified, (.tflop_per_s * 1000 | round)')" 'fp32 true 2 tf32 true 2 bf16 true 2 fp16 true 2 fp8 true 2'
    FAKE_GPU_ARCH=75 run -0 --separate-stderr cuenv bench --workload gemm --json
    is "$(field '.results[].type')" 'fp32 fp16'
    contains "$stderr" 'gemm fp8 is skipped: fp8 needs sm_89'
    FAKE_GPU_ARCH=80 run -2 cuenv bench --workload gemm --type fp8
    run -0 cuenv bench --kept
    contains "$output" 'TFLOP/s  gemm bf16'
}

@test "transfers stand beside their link, and go to the next GPU where there is one" {
    FAKE_GPU_RATE=7200 run -0 --separate-stderr cuenv bench --workload transfer --json
    is "$(field '.results[] | .direction, .bound, (.gb_per_s, .percent_of_bound | round)')" 'to-gpu PCIe 4 x16 24 76 to-host PCIe 4 x16 24 76'
    FAKE_GPU_COUNT=2 FAKE_GPU_PEER=0 run -0 cuenv bench --workload transfer --direction peer --gpu 1 --json
    is "$(field '.results[] | .verified, .method')" 'true to GPU 0, through the host, PCIe 4 x16'
}

@test "a share of a disturbed bound is unknown" {
    FAKE_GPU_STUTTER=3 run -0 cuenv bench --workload fft
    contains "$output" 'bound disturbed'
    lacks "$output" '% of copy'
    make_fake_toolkit 12.1 -DSPEED=2
    run -0 cuenv bench 12.1 --workload fft --json
    is "$(field '.results[] | .percent_of_bound, .percent_of_ceiling, .verified')" 'null null true'
}

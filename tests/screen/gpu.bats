#!/usr/bin/env bats
load ../support/common
load ../support/gpu
load ../support/miniature
load ../support/terminal

setup() {
    isolate
    make_fake_driver
    make_fake_toolkit 12.6
    make_fake_toolkit 12.1 -DSPEED=0.5
}
teardown() { close_terminal; }

# [COLUMNS ROWS [VARIABLES]].
start() {
    open_terminal "${1:-80}" "${2:-24}"
    enter "${3-} cuenv; echo status=\$?"
    shows '1 Toolkits'
    hides 'Looking for'
    press 6
}

count_is() { is "$(picture | grep -c "$1")" "$2"; }
all_run() { eventually count_is verified 3; }

@test "readings show at once, load starts only on a key, and it stops on leaving" {
    start
    shows '123/300 W'
    for text in 'Fake GPU A' '2.0/8 GiB' 41°C 'SM 1500 MHz' 'throttle power cap' 's starts measuring'; do shows_now "$text"; done
    no_workers measure
    press s
    all_run
    for text in '90.0% of copy' '96.0% of fill' '80.0% of copy' 'cuFFT 11.3.0' 'GB/s│' -5s '$ cuenv bench 12.6 --live'; do shows_now "$text"; done
    press 1
    eventually no_workers
    press 6 s
    eventually has_worker measure
    press q
    shows status=0
    no_workers
}

@test "keys change each knob under load, and show a command that runs" {
    start 200 60
    press s + p f n e m x
    shows 'fft r2c 8192 double'
    shows 'rand normal xorwow double'
    shows 'spmm irregular double'
    all_run
    shows 'no known bound'
    shows libcusparse.so.12
    local command
    command=$(picture | sed -n 's/^ \$ \(cuenv bench.*\) --live/\1/p')
    is "$($command --json | jq -r '[.results[].case] | join(", ")')" 'rand normal xorwow double, fft r2c 8192 double, spmm irregular double'
}

@test "the toolkit and the GPU change under load" {
    start 80 24 FAKE_GPU_COUNT=2
    shows 'Fake GPU A'
    press s t
    shows '45.0% of copy'
    press d
    shows 'GPU 1 Fake GPU B'
    shows '$ cuenv bench 12.1 --gpu 1 --live'
    all_run
    press i
    shows 'on Fake GPU B'
}

@test "a pause holds the charts still, and is no hang" {
    start 80 24 CUENV_GPU_TIMEOUT=1
    press Space
    shows 'no live load to pause'
    press s
    all_run
    press Space
    shows paused
    local before
    before=$(picture)
    sleep 1.5
    is "$(picture)" "$before"
    press Space
    shows running
    eventually hides_now "$(sed -n 8,10p <<<"$before")"
    all_run
}

@test "the marked toolkits race side by side" {
    start
    press R
    shows 'Mark two or more'
    press 1 Space Space 6 R
    shows '$ cuenv bench 12.6 12.1'
    eventually count_is 'wins .* -50%' 3
    eventually no_workers measure
}

@test "a busy GPU and a regression are said" {
    FAKE_GPU_RATE=2 cuenv bench 12.6
    start
    press s
    eventually count_is '.-50% on kept' 3
    press q
    shows status=0
    enter 'FAKE_GPU_UTILISATION=80 FAKE_GPU_USERS=0:99:1:80 cuenv'
    shows 'Enter select'
    press 6
    shows '80%'
    press s
    shows 'already 80% busy'
    shows 'GPU was busy'
}

@test "a fault of the machine shows before any key, with its fix" {
    start 80 24 CUDA_VISIBLE_DEVICES=
    shows 'leaves no GPU visible'
    shows 'fix: Unset CUDA_VISIBLE_DEVICES'
    rm "$CUENV_SYSROOT"/usr/lib/libcuda*
    press r s
    shows 'there is no NVIDIA driver'
    hides_now GB/s
}

@test "a missing library or a crash empties only its own lane, and NVML may be absent" {
    rm "$CUENV_SYSROOT"/usr/local/cuda-12.6/lib64/libcufft*
    start 80 24 "FAKE_GPU_FAULT='cusparseCreate:crash nvmlInit_v2:9'"
    press s
    shows 'has no libcufft.so'
    shows 'Segmentation fault'
    shows '96.0% of fill'
    shows 'power unknown'
    shows running
}

@test "a worker that hangs under load is ended and reported, and the keys carry on" {
    start 80 24 "CUENV_GPU_TIMEOUT=1 FAKE_GPU_TRIPWIRE=wire FAKE_GPU_FAULT=cudaDeviceSynchronize:hang"
    press s
    all_run
    touch wire
    shows '[worker-hung]'
    hides_now GB/s
    eventually no_workers measure
    rm wire
    press s
    all_run
}

@test "outside UTF-8 and with NO_COLOR the panel is plain ASCII" {
    start 120 40 'LC_ALL=C NO_COLOR=1'
    press s
    all_run
    shows '#####'
    run -1 env LC_ALL=C grep -P '[^\x00-\x7f]' <(picture)
    run -1 grep -P '\x1b\[(\d+;)*3[0-8]' <(terminal capture-pane -e -p)
}

@test "the panel survives any size under load" {
    start
    press s
    all_run
    RANDOM=5
    for _ in {1..20}; do
        terminal resize-window -x $((RANDOM % 220 + 1)) -y $((RANDOM % 64 + 1))
        sleep 0.04
    done
    terminal resize-window -x 80 -y 24
    all_run
    press q
    shows status=0
}

@test "starting again brings the readings back, and the details fit 80 columns" {
    start
    press s
    all_run
    pkill -KILL -x -P "$(pgrep -x -P "$(terminal display -p '#{pane_pid}')" cuenv-screen)" cuenv-gpu
    shows 's starts measuring'
    press s
    all_run
    shows '123/300 W'
    hides crashed
    press i
    shows '90.0% of copy ✓'
}

@test "eight GPUs and their programs are in one overview at every size, with the odd one marked" {
    make_process 10 $'train\e[2J --model large' "$CUENV_SYSROOT/usr/local/cuda-12.6/lib64/libcudart.so.12" /a/libcublas.so.11.11.3.6
    start 80 24 'FAKE_GPU_COUNT=8 FAKE_GPU_THROTTLE=4,4,32,4 FAKE_GPU_USERS=7:10:900:75 FAKE_GPU_FALL=fall'
    for size in 80x24 120x34 200x60; do
        terminal resize-window -x "${size%x*}" -y "${size#*x}"
        eventually count_is 'Fake GPU [A-H] .* 2.0/8 GiB' 8
        eventually count_is 'Fake GPU C .* gpu-throttled' 1
        eventually count_is '10 .* 7 .* 900 MiB .* 75% .* 11.8+12.6 !mixed' 1
    done
    shows 'cublas 11.11.3.6'
    touch fall
    eventually count_is 'Fake GPU H .* gpu-lost' 1
    count_is '2.0/8 GiB' 7
}

@test "a lost GPU that keeps CUDA from starting costs only its own row" {
    start 80 24 'FAKE_GPU_COUNT=3 FAKE_GPU_LOST=0,1,0 FAKE_GPU_FAULT=cuInit:999'
    eventually count_is '1 .* gpu-lost' 1
    count_is '2.0/8 GiB' 2
}

@test "a key checks every GPU, and leaving ends the check" {
    start 120 34 'FAKE_GPU_COUNT=2 FAKE_GPU_WIDTH=16,4'
    shows 'No program is using CUDA'
    hides_now link-narrowed
    press c
    shows 'Unhealthy: GPU 1.'
    shows '$ cuenv bench 12.6 --check'
    press c r c 1
    eventually no_workers
}

@test "without a GPU the view names none, and still lists the programs" {
    rm "$CUENV_SYSROOT"/usr/lib/libcuda*
    make_process 10 importer /a/libcudart.so.12.6.77
    start
    shows importer
    shows 'No GPU'
    hides_now 'GPU 0'
    press s
    shows 'No figures'
    hides_now 'GPU 0'
}

@test "at 80 columns a check's rates have their own column, and its load is not taken for another's" {
    start 80 24 FAKE_GPU_UTILISATION=52
    shows '52%'
    press c
    shows 'Healthy'
    press s
    shows '--live'
    hides_now 'already'
    press s c
    shows 'Healthy'
    count_is 'gemm fp32 .*TFLOP/s .*% *no known bound' 1
}

@test "a lane leaves out what does not fit of the best kept figure" {
    cuenv bench 12.6
    start 120 34
    press s
    eventually count_is 'level with the best kept: [0-9.]* GB/s  *│' 2
    hides_now 'GB/s on'
}

@test "the top line cuts no word, and Which gives its verdict first at 80x24" {
    make_driver 580.178.04 0x2330
    start 80 24 "CUDA_HOME=$CUENV_SYSROOT/usr/local/cuda-12.6"
    for width in 44 50 56 62 80; do
        terminal resize-window -x $width -y 24
        eventually count_is "^[^…]\\{$((width - 11))\\}no problem$" 1
    done
    count_is 'driver 580.178.04  Test GPU' 1
    press 3
    shows 'They agree'
}

@test "what a helper writes as it fails is shown as the cause, and nowhere else" {
    local prefix
    prefix=$(dirname "$(command -v cuenv)")/..
    mkdir -p copy/bin && cp "$prefix/bin/cuenv" copy/bin && cp -r "$prefix/libexec" copy
    printf '#!/bin/sh\necho noise >&2\necho "no libx.so" >&2\nexit 127\n' >copy/libexec/cuenv/cuenv-gpu
    start 120 34 "PATH=$PWD/copy/bin:\$PATH"
    shows 'cuenv-gpu ended with status 127: no libx.so'
    hides_now noise
}

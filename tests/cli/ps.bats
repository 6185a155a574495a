#!/usr/bin/env bats
# On a made-up /proc, for what one user on one machine cannot arrange. tests/real/ps.bats has real processes.
# shellcheck disable=SC2154 # bats sets stderr
load ../support/common
load ../support/gpu

setup() {
    isolate
    make_fake_driver
    make_fake_toolkit 12.6
    LIB=$CUENV_SYSROOT/usr/local/cuda-12.6/lib64 DRIVER=$CUENV_SYSROOT/usr/lib/libcuda.so.580.1
    export FAKE_GPU_COUNT=2
}

field() { jq -r "[.processes[] | $1] | map(tostring) | join(\" \")" <<<"$output"; }
enter_container() { mkdir -p "$CUENV_SYSROOT/proc/self/ns" && ln -s 'pid:[4026539999]' "$CUENV_SYSROOT/proc/self/ns/pid"; }

@test "a program has its user, command, GPUs, memory, load, and libraries with their toolkit" {
    make_process 10 'train --fast' "$DRIVER" "$LIB/libcudart.so.12" /usr/lib/libc.so.6 /dev/nvidia1
    make_process 11 editor /usr/lib/libc.so.6 /usr/lib/libcurl.so.4
    FAKE_GPU_USERS='0:10:100:20 1:10:900:75' run -0 cuenv ps --json
    is "$(field '.pid, .user, .command, .gpu_bytes / 1048576, .load_percent, .gpus[].gpu, .marks')" "10 $(id -un) train --fast 1000 75 0 1 []"
    is "$(field '.libraries[] | .name, .cuda, .toolkit')" "cudart 12.6 $(listed "${LIB%/*}" .id) driver null null"
    FAKE_GPU_USERS='1:10:900:75' run -0 cuenv ps --files
    is "$(sed -n 2p <<<"$output" | xargs)" "10 $(id -un) 1 900 MiB 75% 12.6 train --fast"
    contains "$output" "$LIB/libcudart.so.12"
}

@test "mixed releases, deleted files and a replaced driver are marked, and what NVIDIA allows is not" {
    make_process 10 majors /a/libcudart.so.11.8.89 /a/libcublas.so.12.6.4.1
    make_process 11 minors /a/libcudart.so.12.6.77 /b/libnvJitLink.so.12.1.105
    make_process 12 newer-linker /a/libcudart.so.12.1.105 /b/libnvJitLink.so.12.6.85
    make_process 13 deleted "$LIB/libcudart.so.12 (deleted)"
    make_process 14 deleted-driver "$DRIVER (deleted)"
    make_process 15 earlier-driver /usr/lib/libcuda.so.570.86.10
    make_process 16 compat /usr/local/cuda/compat/libcuda.so.590.1
    make_process 17 bundled /v/site-packages/x.libs/libcudart-09529672.so.11.0 "$LIB/libcudart.so.12"
    run -0 cuenv ps --json
    is "$(field '.marks | join("+")')" 'mixed-releases mixed-releases  deleted-files replaced-driver replaced-driver  mixed-releases'
    run -0 cuenv ps
    contains "$output" '11.8+12.6 !mixed'
}

@test "without NVML, or when it fails, crashes or hangs, the GPU comes from the devices that a program has mapped" {
    make_process 10 train "$DRIVER" /dev/nvidia5 /dev/nvidia-uvm
    for gpu in 0:2 1:5; do
        folder=$CUENV_SYSROOT/proc/driver/nvidia/gpus/0000:0${gpu%:*}:00.0
        mkdir -p "$folder"
        printf 'Model: X\nDevice Minor: \t %s\n' "${gpu#*:}" >"$folder/information"
    done
    for fault in 9 crash hang; do
        CUENV_GPU_TIMEOUT=1 FAKE_GPU_FAULT=nvmlInit_v2:$fault run -0 --separate-stderr cuenv ps --json
        is "$(field '.pid, .gpus[].gpu, .gpu_bytes, .load_percent')" '10 1 null null'
    done
    contains "$stderr" 'memory and load are unknown'
    rm "$CUENV_SYSROOT"/usr/lib/lib*
    run -0 cuenv ps --json
    is "$(field .pid)" 10
}

@test "in a container the host's ids are paired only where that is certain" {
    enter_container
    make_process 10 train "$DRIVER" /dev/nvidia0
    make_process 5000 bystander /usr/lib/libc.so.6
    FAKE_GPU_USERS=0:5000:7:1 run -0 cuenv ps --json
    is "$(field '.pid, .driver_pid, .gpu_bytes')" "10 5000 $((7 << 20))"
    FAKE_GPU_USERS='0:5000:7:1 0:5001:8:1' run -0 cuenv ps --json
    is "$(field '.pid, .driver_pid, (.gpu_bytes | type)')" '10 null null null 5000 number null 5001 number'
    FAKE_GPU_USERS='0:10:7:1 0:5001:8:1' run -0 cuenv ps
    [[ $output =~ 10\ .*7\ MiB.*train.*\(5001\).*8\ MiB.*not\ visible ]]
}

@test "a container's library is not taken for the host's at the same path" {
    make_process 10 train "$LIB/libcudart.so.12"
    mkdir "$CUENV_SYSROOT/proc/10/ns" && ln -s 'mnt:[7]' "$CUENV_SYSROOT/proc/10/ns/mnt"
    run -0 cuenv ps --json
    is "$(field '.libraries[] | .toolkit, .cuda')" 'null 12'
}

@test "a process that cannot be read, one that ends, escape codes and a lost GPU each cost only their own row" {
    make_process 10 secret && rm "$CUENV_SYSROOT/proc/10/maps"
    make_process 11 ending "$DRIVER" && : >"$CUENV_SYSROOT/proc/11/cmdline" && echo ending >"$CUENV_SYSROOT/proc/11/comm"
    make_process 14 ended "$DRIVER" && rm "$CUENV_SYSROOT/proc/14/cmdline"
    make_process 12 $'evil\e[2J\n\xff' "$DRIVER" $'/odd\e]0;x/libcudart.so.12'
    make_process 13 garbled && head -c 9999 /dev/urandom >"$CUENV_SYSROOT/proc/13/maps"
    export FAKE_GPU_USERS=1:10:5:5 FAKE_GPU_LOST=1,0
    run -0 cuenv ps --json
    is "$(field '.pid, (.libraries | type), .gpu_bytes')" "10 null $((5 << 20)) 12 array null"
    run -0 cuenv ps --files
    contains "$output" 'Only its own user'
    contains "$output" evil
    lacks "$output" $'\e'
}

@test "with no program it says so" {
    run -0 cuenv ps
    is "$output" 'No program is using CUDA.'
}

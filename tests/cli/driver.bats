#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031
load ../support/common
load ../support/miniature
load ../support/gpu

setup() {
    isolate
    S=$CUENV_SYSROOT
}

toolkits() { for release; do make_toolkit "$S/usr/local/cuda-$release" "$release"; done; }
automatic() { cuenv show auto --json 2>/dev/null | jq -r .version; }
driver() { cuenv list --json | jq -c '.driver | [.cuda, .cuda_at_least, [.gpus[].sm]]'; }
make_wsl() { place_fake driver libcuda.so.1 "$S/usr/lib/wsl/lib/libcuda.so.1"; }
boot() { mkdir -p "$S/proc/sys/kernel/random" && echo "$1" >"$S/proc/sys/kernel/random/boot_id"; }

@test "auto takes no release that has dropped the GPU, whether or not the table has it" {
    toolkits 12.9 13.5 13.9 99.0
    make_driver 580.95.05 0x1db4
    is "$(automatic)" 12.9
    make_driver 580.95.05 0x174d
    is "$(automatic)" 12.9
    make_driver 999.1 0x1db4
    is "$(automatic)" 12.9
}

@test "auto prefers the release that the driver is known to support" {
    toolkits 13.0 13.4 13.5 13.9 99.0
    for pair in 580.95.05:13.0 615.71.09:13.4 620.70.06:13.5 999.1:13.5; do
        make_driver "${pair%:*}" 0x1eb8
        is "$(automatic)" "${pair#*:}"
    done
}

@test "a driver that is newer than the table and does not answer has only a lower bound" {
    toolkits 13.9
    make_driver 999.1 0x1eb8
    is "$(cuenv list --json | jq -c '[.driver.cuda, .driver.cuda_at_least != null, .toolkits[0].runs]')" '[null,true,null]'
    contains "$(cuenv list)" ' or later)'
}

@test "a driver that is newer than the table, or has an unknown GPU, is asked" {
    make_driver 999.1 0xfffe && make_fake_driver 999.1
    is "$(FAKE_GPU_CUDA=99020 FAKE_GPU_ARCH=130 FAKE_GPU_COUNT=2 driver)" '["99.2","99.2",[130]]'
}

@test "a driver whose files tell all is not started" {
    make_driver 535.104.05 0x2330 && make_fake_driver 535.104.05
    is "$(FAKE_GPU_CUDA=99020 FAKE_GPU_ARCH=130 driver)" '["12.2","12.2",[90]]'
    [ ! -e "$HOME/.cache/cuenv/driver-1" ]
}

@test "auto follows the driver under WSL2, which is asked once a boot" {
    toolkits 12.2 12.6 13.0
    make_wsl && boot first
    export FAKE_GPU_CUDA=12020 FAKE_GPU_ARCH=86
    is "$(automatic)" 12.2
    is "$(cuenv list --json | jq -r '[.toolkits[].runs] | join(" ")')" 'no limited yes'
    contains "$(cuenv list)" 'driver for CUDA 12.2 wsl2'
    export FAKE_GPU_CUDA=13000
    is "$(automatic)" 12.2
    boot second
    is "$(automatic)" 13.0
}

@test "Jetson's driver is asked" {
    place_fake driver libcuda.so.1 "$S/usr/lib/libcuda.so.1" && mkdir "$S/etc" && touch "$S/etc/nv_tegra_release"
    is "$(FAKE_GPU_CUDA=12060 FAKE_GPU_ARCH=87 driver)" '["12.6","12.6",[87]]'
}

@test "a driver that hangs is left behind, and not asked again at once" {
    make_wsl
    is "$(FAKE_GPU_CUDA=12060 FAKE_GPU_FAULT=cuInit:hang driver)" '["12.6","12.6",[]]'
    is "$(FAKE_GPU_CUDA=13000 driver)" '["12.6","12.6",[]]'
    no_workers
}

@test "a driver that only the current folder supplies is not started" {
    place_fake driver libcuda.so.1 "$PWD/libcuda.so.1"
    is "$(LD_LIBRARY_PATH=:/usr/lib FAKE_GPU_CUDA=12060 driver)" '[null,null,[]]'
    contains "$(LD_LIBRARY_PATH=$PWD FAKE_GPU_CUDA=12060 driver)" '"12.6"'
}

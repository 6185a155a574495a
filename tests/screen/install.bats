#!/usr/bin/env bats
load ../support/common
load ../support/install
load ../support/terminal

setup() { isolate && confine && preload_faults; }
teardown() { close_terminal && stop_servers; }

# Opens the Install view, whichever number it has.
start() {
    open_terminal "$1" "$2"
    enter cuenv
    shows ' Install'
    hides 'Looking for'
    VIEW=$(picture | grep -o '[0-9] Install' | cut -c1)
    press "$VIEW"
}

use_channel() { serve_miniatures "$@" && write_settings "channel = \"$CHANNEL\";"; }

pick() {
    shows '12.6.3'
    press j Enter
    shows 'Components of 12.6.3'
    shows 'of archives'
}

@test "a release and its components are picked, installed, added to and removed" {
    use_channel
    start 120 30
    pick
    press j j j Space
    shows '[ ]  cublas'
    shows 'cccl cudart cufft curand nvcc'
    shows 'of archives'
    press Enter
    shows "Accept NVIDIA's licence"
    press y
    shows 'Installed CUDA 12.6.3'
    shows 'cuenv install 12.6.3 --profile minimal --with cufft,curand'
    [[ -e $STORE/12.6.3-conda/$TARGET/lib/libcufft.so && ! -e $STORE/12.6.3-conda/$TARGET/lib/libcublas.so ]]
    press Enter j j j Space
    shows 'cccl cublas cudart cufft'
    press Enter
    shows '[y/N]'
    press y
    eventually test -e "$STORE/12.6.3-conda/$TARGET/lib/libcublas.so"
    shows 'Installed CUDA 12.6.3'
    press d
    shows '[y/N]'
    press y
    shows 'cuenv remove cuenv-'
    is "$(store_names)" ''
}

@test "an install shows its rate, leaves the other views usable, and is cancelled" {
    use_channel --rate 0.1
    start 80 24
    shows 's changes the source'
    pick
    press Enter
    shows '[y/N]'
    press y
    shows 's left'
    press 1
    shows '╭ Toolkits'
    press q
    shows 'An install is running'
    press n
    hides 'An install is running'
    press "$VIEW"
    shows 'Installing CUDA 12.6.3'
    press c
    shows 'Cancelled'
    is "$(ls "$STORE")" ''
    cuenv cache clean --json | jq -e '.freed_bytes > 0 and .bytes == 0'
}

@test "a source that fails says why, and installs can still be removed" {
    use_channel
    cuenv install 12.6 --profile minimal --yes
    cuenv --select 12.6
    cuenv cache clean
    faults '"status": 404'
    start 120 30
    shows 'HTTP 404'
    press d
    shows 'which is selected'
    press y
    shows --force
    is "$(store_names)" ''
}

@test "NVIDIA's site is not called on until asked" {
    start 80 24
    shows 'Press l to list'
    press c
    shows 'No install is running'
}

@test "on a terminal the command asks first, and shows its progress" {
    use_channel --rate 1
    open_terminal 100 40
    enter 'cuenv install 12.6; echo status=$?'
    shows 'Accept the licence and install?'
    enter n
    shows 'status=2'
    is "$(served)" 0
    enter 'clear; cuenv install 12.6'
    hides 'status=2'
    shows 'Accept the licence and install?'
    enter y
    shows 's left'
    shows 'Installed CUDA 12.6.3'
}

@test "/ filters the releases, and Esc clears the filter" {
    use_channel
    start 80 24
    shows 12.6.3
    press / 1 2 . 6 . 3 Enter
    shows '1 of 1'
    press / 9 Enter
    shows 'No release matches'
    press Escape
    shows 12.6.3
}

@test "pasted text removes nothing" {
    use_channel
    cuenv install 12.9 --profile minimal --yes
    start 120 30
    shows '12.6.3'
    for how in paste_marked paste_unmarked; do
        printf ready | "$how"
        shows 'Pasted text was ignored'
        press k
        hides 'Pasted text was ignored'
    done
    cuenv verify 12.9
}

@test "each component has its size, and an install has its real profile" {
    use_channel
    cuenv install 12.6 --profile minimal --with cublas --yes
    start 120 40
    shows 12.9.1
    press j Enter
    shows 'Components of 12.6.3: minimal and more, installed'
    eventually eval "picture | grep -E 'cublas +90[0-9][.][0-9].{1,2}kB +installed'"
    eventually eval "picture | grep -E 'cufft +40[0-9][.][0-9].{1,2}kB +Fourier'"
    # The miniature channel has few components, so the record is given those of a whole one.
    local record=$STORE/12.6.3-conda/.cuenv/install.json names
    names='cufft curand cusparse cusolver nvrtc nvjitlink nvtx profiler-api nvml npp nvjpeg cufile nvfatbin opencl'
    jq --arg names "$names cupti binutils sanitizer gdb" '.components += ($names | split(" "))' "$record" >whole
    cp whole "$record"
    press Escape && shows Releases
    press Enter
    shows 'Components of 12.6.3: full, installed'
}

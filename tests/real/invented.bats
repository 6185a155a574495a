#!/usr/bin/env bats
# A CUDA 14 and a component that do not exist, added to a copy of the tree by rows alone.
load ../support/common
load ../support/miniature
load ../support/install
load ../support/diagnose

# TABLE CELL...
add_row() {
    local IFS=$'\t'
    echo "${*:2}"$'\t'invented >>"$COPY/core/facts/$1.tsv"
}

# NAME: packs the folder of that name as version 14.0.1 of a conda package, and prints its record.
pack() {
    local file=$1-14.0.1-0.tar.bz2
    mkdir -p "$1/info" && (cd "$1" && tar -cjf "$SUBDIR/$file" -- *)
    jq -n --arg name "$1" --arg file "$file" --arg hash "$(sha256sum <"$SUBDIR/$file" | cut -c -64)" --argjson size "$(stat -c %s "$SUBDIR/$file")" \
        '{($file): {name: $name, version: "14.0.1", build: "0", build_number: 0, depends: ["cuda-version >=14.0,<14.1"], sha256: $hash, size: $size}}'
}

publish() {
    local target SUBDIR
    target=targets/$(uname -m | sed s/aarch64/sbsa/)-linux
    SUBDIR=$SITE/linux-$(uname -m | sed s/x86_64/64/)
    mkdir -p "$SUBDIR" "$SITE/noarch" "$BATS_FILE_TMPDIR/packages" && cd "$BATS_FILE_TMPDIR/packages" || return
    make_parts cuda-nvcc-impl/bin "cuda-cudart-dev/$target/include" "cuda-cudart/$target/lib" 14.0
    make_linked_library "libwidget/$target/lib" widget 3.1.4.1
    make_library_header "libwidget-dev/$target/include" widget 3.1.4.1
    for name in cuda-{nvcc-impl,cudart,cudart-dev,driver-dev} libwidget{,-dev}; do pack "$name"; done |
        jq -s '{packages: add}' >"$SUBDIR/repodata.json"
    echo '{"packages": {}}' >"$SITE/noarch/repodata.json"
}

setup_file() {
    export COPY=$BATS_FILE_TMPDIR/tree SITE=$BATS_FILE_TMPDIR/channel
    mkdir -p "$COPY/build"
    (cd "$TESTS/.." && tar -c --exclude='./build*' --exclude=./.git .) | tar -x -C "$COPY"
    add_row series 14.0 700 700.10 10.0 17 23 - '80 86 89 90 100 120 140'
    add_row offers widget widget none 'invented widgets' release no 'libwidget libwidget-dev' libwidget 'widget*' 'libwidget*' -
    add_row components widget Widget widget - widget widget.h WIDGET_VER parts none widget no
    (cd "$COPY/build" && ../autogen.sh && ../configure CFLAGS=-O0 && make -j "$(nproc)") >"$BATS_FILE_TMPDIR/log" 2>&1 ||
        { tail -n 30 "$BATS_FILE_TMPDIR/log" >&2 && false; }
    (publish)
}

setup() {
    export CUENV_BUILD=$COPY/build
    isolate && confine
    serve "$SITE" && write_settings "channel = \"$URL\";"
}

teardown() { stop_servers; }

@test "they install, list and switch" {
    contains "$(cuenv available)" 14.0
    cuenv install 14.0 --profile minimal --with widget --yes
    is "$(cuenv show 14 --json | jq -c '[.version, .architectures, .gcc_max, .least_driver, .components.widget.status, .components.widget.library]')" \
        '["14.0","sm_80-140",17,"700","ok","3.1.4.1"]'
    printf '#include <widget.h>\nint main(void) { return WIDGET_VER_MAJOR; }\n' >main.c
    cuenv --select 14.0
    # shellcheck disable=SC2016
    run -3 bash -c '. "$SCRIPT" && test "$CUENV_VERSION" = 14.0 && cc main.c -Wl,--no-as-needed -lwidget && ./a.out'
    contains "$(readelf -d a.out)" libwidget.so.3
}

@test "a build that lacks the component is told how to get it" {
    cuenv install 14.0 --profile minimal --yes && cuenv --select 14.0
    # shellcheck disable=SC1090
    . "$SCRIPT"
    echo 'int main(void) { return 0; }' >main.c && echo '#include <widget.h>' >widget.c
    for build in 'cc main.c -lwidget' 'cc -c widget.c'; do
        run ! bash -c "$build"
        echo "$output" >log
        run -1 cuenv explain log
        contains "$output" '--with widget'
    done
}

@test "the release's soname, architecture and driver are diagnosed" {
    log_means library-not-found './app: error while loading shared libraries: libcudart.so.14: cannot open shared object file: No such file or directory'
    mentions 'CUDA 14.0'
    log_means arch-unsupported "nvcc fatal   : Unsupported gpu architecture 'compute_140'"
    mentions 14.0
    cuenv install 14.0 --profile minimal --yes
    make_driver 620.70.06 0x2330
    run -1 cuenv exec 14.0 -- cuenv doctor --json
    contains "$(jq -r '.findings[] | select(.code == "driver-too-old") | .summary' <<<"$output")" 700
    make_driver 700.10 0x1eb8
    is "$(cuenv show 14 --json | jq -r .runs_reason)" 'CUDA 14.0 needs sm_80 or later, and the GPU is sm_75'
}

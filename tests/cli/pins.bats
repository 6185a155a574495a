#!/usr/bin/env bats
load ../support/common
load ../support/miniature

setup() {
    isolate
    make_toolkit "$CUENV_SYSROOT/usr/local/cuda-a" 12.6
    make_toolkit "$CUENV_SYSROOT/usr/local/cuda-b" 12.1
}

pinned() { cuenv exec -- printenv CUENV_VERSION; }

@test "exec and env take the nearest pin" {
    run -2 pinned
    contains "$output" 'there is no .cuda-version'
    cuenv pin 12.6 && mkdir -p a/b && (cd a && cuenv pin cu121)
    is "$(pinned)" 12.6
    cd a/b
    is "$(pinned)" 12.1
    contains "$(cuenv env)" 'CUDA 12.1'
}

@test "pin writes a version, never a path or an id, and keeps comments" {
    printf '# why\r\n11.8 # old\r\n' >.cuda-version
    cuenv pin "$CUENV_SYSROOT/usr/local/cuda-b"
    is "$(cat .cuda-version)" $'# why\n12.1 # old'
    run -0 cuenv pin 11.4
    contains "$output" 'cuenv install 11.4'
}

@test "a pin as people save it reads as a clean one" {
    for text in '12.1' '12.1\r\n' '\xef\xbb\xbf12.1\r\n' '# c\n\n  12.1  # d\n\n' '# c\r12.1\r' '"12.1"\n' 'cuda-12.1\n' '12.1\xc2\xa0\n'; do
        printf %b "$text" >.cuda-version
        is "$(pinned)" 12.1
    done
}

@test "a pin that is not one version is an error with its line" {
    for text in '\n/usr/local/cuda' '\nlatest' '12.1\n12.6'; do
        printf %b "$text" >.cuda-version
        run -2 pinned
        contains "$output" "$PWD/.cuda-version:2:"
    done
    printf '\xff\xfe1\x002\x00' >.cuda-version
    run -2 pinned
    contains "$output" 'not UTF-8'
}

@test "a toolkit inside the project never satisfies its pin" {
    make_toolkit vendor/cuda 12.4
    cuenv add vendor/cuda
    echo 12.4 >.cuda-version
    run -2 pinned
    contains "$output" 'cuenv install 12.4'
    [ ! -e "$WORK/executed" ]
}

@test "a pin in the home folder can use toolkits there" {
    make_toolkit "$HOME/cuda" 12.4
    cd "$HOME" && cuenv add cuda && cuenv pin 12.4
    is "$(pinned)" 12.4
}

@test "pin does not write through a link" {
    echo precious >"$WORK/file" && ln -s "$WORK/file" .cuda-version
    run -2 cuenv pin 12.6
    is "$(cat "$WORK/file")" precious
}

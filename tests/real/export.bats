#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031
load ../support/common
load ../support/builds
load ../support/install

setup() {
    isolate
    use_real_toolkits
    cp "$TESTS"/real/project/* .
    BUILD='nvcc versions.cu -o app -lcufft -lcusparse && ./app'
    export LMOD=/usr/share/lmod/lmod/init/bash
}

# INIT FORMAT
modules_work() {
    cuenv export "$2" --tree tree
    run -0 env CUDA_HOME=/mine LDFLAGS='-Xlinker -s' bash -c ". $1; module use tree/modules
        seen() { env | grep -E '^(CUDA|CUENV|LD|NVCC|PATH|C.*PATH|LIBRARY|PKG)' | sort; }
        before=\$(seen)
        module load cuda/12.1.1 && $BUILD
        module switch cuda cuda/12.6.3 && $BUILD
        module unload cuda; diff <(seen) - <<<\"\$before\""
    contains "$output" "nvcc 12.1 ${VERSIONS[12.1]}"
    contains "$output" "nvcc 12.6 ${VERSIONS[12.6]}"
}

@test "Lmod loads, switches and unloads a tree" { modules_work "$LMOD" lmod; }
@test "Environment Modules loads, switches and unloads a tree" { modules_work "$(real_tool modules)/init/bash" modulefile; }

@test "a shared tree does not refer to the administrator's home" {
    mkdir "$HOME/prefix" && cp -r "$CUENV_BUILD/bin" "$HOME/prefix"
    write_settings "variables = ( { toolkit = \"*\"; MINE = \"$HOME/x\"; } );"
    "$HOME/prefix/bin/cuenv" export lmod --tree "$WORK/shared"
    run -1 grep -rl "$HOME" "$WORK/shared"
    is "$(find "$WORK/shared" -lname "$HOME*" -o ! -perm -o=r)" ''
}

# CUENV: the program that exports the tree.
modules_gain_a_component() {
    serve_miniatures
    unset CUENV_SEARCH_PATH
    mkdir "$HOME/prefix" && cp -r "$CUENV_BUILD"/{bin,libexec} "$HOME/prefix"
    install=("$HOME/prefix/bin/cuenv" install 12.6 --channel "$CHANNEL" --store "$WORK/shared/store" --yes)
    "${install[@]}" --profile minimal
    CUENV_SEARCH_PATH=$WORK/shared/store "$1" export lmod --tree "$2"
    "${install[@]}" --profile minimal --with curand
    rm -r "$HOME"
    as_user() { env -i PATH=/usr/bin:/bin WORK="$WORK" bash -c ". $LMOD; module use $2/modules; module load cuda/12.6.3; $1"; }
    as_user 'nvcc --version && ls "$CUDA_HOME"/{include/curand.h,lib64/libcurand.so}' "$2"
    touch "$WORK"/shared/store/*/targets/*/lib
    as_user 'nvcc --version' "$2"
    mv "$WORK/shared/store" "$WORK/gone"
    run -2 "$2"/roots/*/bin/nvcc
    contains "$output" 'CUDA 12.6 is no longer at'
}

teardown() { stop_servers; }

@test "modules gain what is added to a shared store, and need no cuenv" {
    modules_gain_a_component "$HOME/prefix/bin/cuenv" "$WORK/elsewhere"
}

@test "so do the modules that 0.1.0 exported" {
    modules_gain_a_component "$(real_tool released)/bin/cuenv" "$WORK/shared"
}

@test "odd paths stay text in both kinds of module" {
    export XDG_DATA_HOME=$WORK/'a "b" $c [d] {e'
    mkdir -p lua/cuda tcl/cuda
    cuenv export lmod 12.6 >lua/cuda/x.lua
    cuenv export modulefile 12.6 >tcl/cuda/x
    root=$(cuenv exec 12.6 -- printenv CUDA_HOME)
    is "$(bash -c ". $LMOD; module use lua; module load cuda/x; printenv CUDA_HOME")" "$root"
    is "$(bash -c ". $(real_tool modules)/init/bash; module use tcl; module load cuda/x; printenv CUDA_HOME")" "$root"
}

@test "a CMake toolchain file outranks the environment" {
    cuenv export cmake 12.6 >cuda.cmake
    for way in language package old; do
        CUDACXX=$OLD/bin/nvcc PATH=$OLD/bin:$PATH cmake -B $way -DWAY=$way --toolchain cuda.cmake
        cmake --build $way
        runs_on $way/app 12.6
    done
}

@test "direnv switches on an exported .envrc" {
    cuenv export envrc 12.1 >.envrc
    direnv allow
    is "$(direnv exec . sh -c "$BUILD")" "nvcc 12.1 ${VERSIONS[12.1]}"
}

@test "the lines for GITHUB_ENV build a program" {
    mapfile -t lines < <(NVCC=/stale cuenv export github 13.2)
    is "$(env "${lines[@]}" sh -c "$BUILD")" "nvcc 13.2 ${VERSIONS[13.2]}"
    contains "${lines[*]}" ' NVCC= '
}

@test "the Dockerfile's lines, run as a shell would, build a program" {
    mkdir opt
    cuenv export dockerfile 12.6 | sed "s|/opt/|$PWD/opt/|g; s/^ENV /export /; s/^RUN cuenv install 12.6.3 --yes && //" >image.sh
    is "$(sh -c ". ./image.sh; $BUILD")" "nvcc 12.6 ${VERSIONS[12.6]}"
}

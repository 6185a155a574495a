#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031
load ../support/common
load ../support/miniature

setup() {
    isolate
    [[ -w /dev/fuse ]] || skip 'FUSE is not available'
    DEAD="$WORK/net work"
    mkdir "$DEAD"
    make_toolkit "$CUENV_SYSROOT/usr/local/cuda-12.6" 12.6
}

# VARIABLE=VALUE... COMMAND..., while DEAD does not answer. env is given no name to search PATH for.
hung() { "$TESTS/support/dead-mount" "$DEAD" /usr/bin/env "$@"; }
CUENV=$CUENV_BUILD/bin/cuenv

@test "the dead mount does hang an ordinary program" {
    DEAD_MOUNT_SECONDS=1 run -124 hung ls "$DEAD/bin"
}

@test "list goes on past a dead mount in any place that it searches" {
    ln -s "$DEAD/cuda" "$CUENV_SYSROOT/usr/local/cuda-remote" && ln -s "$DEAD" "$HOME/miniconda3" && ln -s "$DEAD/venv" .venv
    mkdir "$HOME/.conda" links wrapper && echo "$DEAD/env" >"$HOME/.conda/environments.txt"
    ln -s "$DEAD/bin/nvcc" links/nvcc
    printf '#!/bin/sh\nexec "%s/bin/nvcc" "$@"\n' "$DEAD" >wrapper/nvcc && chmod +x wrapper/nvcc
    write_settings "search_paths = [ \"$DEAD/kits\" ];"
    run -0 hung PATH="$DEAD/bin:$PWD/links:$PWD/wrapper:$PATH" CUDA_HOME="$DEAD/cuda" CUDACXX="$DEAD/nvcc" VIRTUAL_ENV="$DEAD/venv" \
        CONDA_PREFIX="$DEAD/env" SPACK_ROOT="$DEAD" CUENV_SEARCH_PATH="$DEAD" "$CUENV" list --json
    is "$(jq -c '[.toolkits[].version, .unreachable]' <<<"$output")" "[\"12.6\",[\"$DEAD\"]]"
}

@test "a toolkit with one folder on a dead mount is marked" {
    ln -sfn "$DEAD/lib" "$CUENV_SYSROOT/usr/local/cuda-12.6/lib64"
    run -0 hung "$CUENV" list
    contains "$output" damaged
    contains "$output" "$DEAD is unreachable"
}

@test "--select and exec go on past a dead mount on PATH, and say so" {
    run -0 hung PATH="$DEAD/bin:$PATH" "$CUENV" --select 12.6
    contains "$output" "$DEAD is unreachable"
    run -0 hung PATH="$DEAD/bin:$PATH" "$CUENV" exec 12.6 -- printenv PATH
    contains "${lines[-1]}" ":$DEAD/bin:"
    run -2 hung "$CUENV" --select "$DEAD/cuda"
    contains "$output" 'does not answer'
}

@test "the script and the hook's cd go on past a dead mount on the path lists" {
    cuenv --select 12.6
    mkdir pinned && echo 12.6 >pinned/.cuda-version && cuenv hook bash >hook.sh
    lists='PATH=$0/bin:$PATH; export CPATH=$0/include LIBRARY_PATH=$0/lib'
    run -0 hung bash -c "$lists"'; . "$SCRIPT"; echo "$CUENV_VERSION"' "$DEAD"
    is "${lines[-1]}" 12.6
    cuenv --select none
    run -0 hung bash -c '. ./hook.sh; '"$lists"'; cd pinned; eval "$PROMPT_COMMAND"; echo "$CUENV_VERSION"' "$DEAD"
    is "${lines[-1]}" 12.6
}

@test "a mount that answers is not called unreachable" {
    DEAD_MOUNT_ANSWERS=1 run -0 hung PATH="$DEAD/bin:$PATH" "$CUENV" list --json
    is "$(jq -c .unreachable <<<"$output")" '[]'
}

@test "a dead mount in ignored_paths is not even asked" {
    write_settings "ignored_paths = [ \"$DEAD\" ];"
    ln -s "$DEAD/cuda" "$CUENV_SYSROOT/usr/local/cuda-remote"
    run -0 hung PATH="$DEAD/bin:$PATH" CUDA_HOME="$DEAD/cuda" "$CUENV" list --json
    is "$(jq -c .unreachable <<<"$output")" '[]'
}

@test "no system call names an ignored path, and a link to one or from one hides the toolkit too" {
    local=$CUENV_SYSROOT/usr/local
    for release in 12.1 12.4 12.8; do make_toolkit "$local/cuda-$release" $release; done
    ln -s cuda-12.1 "$local/cuda" && ln -s "$local/cuda-12.4" "$WORK/alias"
    mkdir "$HOME/.conda" && echo "$local/cuda-12.1" >"$HOME/.conda/environments.txt"
    write_settings "ignored_paths = [ \"$local/cuda-12.1/\", \"$WORK/alias\" ];"
    export PATH=$local/cuda-12.1/bin:$PATH CUDA_HOME=$local/cuda LD_LIBRARY_PATH=$local/cuda-12.8/lib64 ASAN_OPTIONS=detect_leaks=0
    for command in list '--select 12.6'; do
        # shellcheck disable=SC2086
        run -0 strace -f -e trace=%file -o calls "$CUENV" $command
        contains "$(<calls)" cuda-12.6
        is "$(grep -E '^[0-9]+ +[a-z0-9]+\((AT_FDCWD, )?"[^"]*cuda-12\.[14]' calls)" ''
    done
    is "$(cuenv list --json | jq -r '[.toolkits[].version] | join(" ")')" '12.8 12.6'
}

@test "the other commands that look at toolkits go on too" {
    for command in 'show 12.6' compare 'compare --shell' which doctor snapshot 'env 12.6' 'pin 12.6'; do
        # shellcheck disable=SC2086
        run hung PATH="$DEAD/bin:$PATH" CUDA_HOME="$DEAD/cuda" CPATH="$DEAD/include" LIBRARY_PATH="$DEAD/lib" "$CUENV" $command
        is "$command $((status > 1))" "$command 0"
    done
}

@test "a selected toolkit whose mount has died can be replaced" {
    make_toolkit "$DEAD/cuda" 12.4 && cuenv --select "$DEAD/cuda"
    run -0 hung "$CUENV" list
    run -0 hung "$CUENV" --select 12.6
}

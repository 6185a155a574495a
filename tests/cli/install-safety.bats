#!/usr/bin/env bats
# cuenv destroys and exposes nothing that it did not make.
load ../support/common
load ../support/install
load ../support/terminal

setup() {
    isolate
    confine
    serve_miniatures
    preload_faults
    write_settings "channel = \"$CHANNEL\";"
    ROOT=$STORE/12.6.3-conda
    HEADER=$ROOT/$TARGET/include/cuda_runtime_api.h
    RANDOM=${CUENV_SEED:-4}
    umask 022
}
teardown() { stop_servers && chmod -R u+w "$WORK"; }

# As any user but root runs it: modes and owners count.
plain_cuenv() {
    if ((UID == 0)); then
        setpriv --bounding-set=-dac_override,-dac_read_search,-fowner cuenv "$@"
    else
        cuenv "$@"
    fi
}
install_minimal() { cuenv install 12.6 --profile minimal --yes 2>/dev/null; }
add() { plain_cuenv install 12.6 --with "$1" --yes; }
pick() { PICKED=${*:1+RANDOM%$#:1}; }

@test "no sequence of commands and faults loses a user's file, patch or folder mode" {
    local -A tokens=() modes=()
    local step folder path command may_move
    install_minimal
    for step in {1..50}; do
        pick '' /bin "/$TARGET/include" "/$TARGET/lib" /mine /mine/deep
        folder=$ROOT$PICKED
        [[ ${modes[$folder]-} != 555 ]] || folder=$ROOT/new$step
        mkdir -p "$folder" 2>/dev/null || continue
        pick "mine$step" curand.h cuda_runtime_api.h libcufft.so nvcc
        path=$folder/$PICKED
        # Of the size of the file that it replaces, where that is long enough.
        printf 'token %02d%*s' "$step" "$(($(stat -c %s "$path" 2>/dev/null || echo 8) % 100 - 8))" '' >"$WORK/text"
        [[ ! -L $path ]] || rm "$path"
        cat "$WORK/text" >"$path"
        tokens[$path]=$(printf 'token %02d' "$step")
        pick 700 750 555 755
        [[ $folder == "$ROOT" ]] || { chmod "$PICKED" "$folder" && modes[$folder]=$PICKED; }

        pick 'install 12.6 --with curand --yes' 'install 12.6 --with cufft --yes' 'install 12.6 --profile minimal --yes' \
            'verify --repair' 'remove 12.6 --force'
        command=$PICKED
        ((RANDOM % 8)) || truncate -c -s 30 "$ROOT/.cuenv/install.json"
        pick '' '' $((1 + RANDOM % 60))
        # shellcheck disable=SC2086
        FAULT=full FAULT_AT=${PICKED:-99999} run plain_cuenv $command
        echo "$step: $command: $status"
        ((status <= 2))

        for path in "${!tokens[@]}"; do
            grep -qs "${tokens[$path]}" "$path" && continue
            # A file may move only where a package needs its name, and never in a removal.
            may_move=${path##*/}
            [[ $command != remove* && $may_move != mine* ]]
            grep -rqs "${tokens[$path]}" "$ROOT/cuenv-saved"
            unset 'tokens[$path]'
            MOVED=1
        done
        for folder in "${!modes[@]}"; do
            if [[ -d $folder ]]; then is "$(stat -c %a "$folder")" "${modes[$folder]}"; else unset 'modes[$folder]'; fi
        done
    done
    ((MOVED && ${#tokens[@]} > 5))
}

@test "--with keeps modes, a patched header, a read-only folder and another user's file" {
    install_minimal
    echo '/* patched */' >>"$HEADER"
    mkdir -m 700 "$ROOT/private" "$ROOT/locked"
    touch "$ROOT/locked/file" "$ROOT/theirs"
    ((UID != 0)) || chown nobody "$ROOT/theirs"
    chmod 555 "$ROOT/locked" "$ROOT/$TARGET/lib"
    chmod 700 "$ROOT"
    run -0 add curand
    contains "$output" 'cuenv verify --repair'
    is "$(stat -c %a "$ROOT" "$ROOT"/{private,locked} "$ROOT/$TARGET/lib" | paste -sd' ')" '700 700 555 555'
    [[ -e $ROOT/$TARGET/lib/libcurand.so && -e $ROOT/theirs ]]
    grep -q patched "$HEADER"
    is "$(requests cuda-cudart-12)" 1
    run -0 cuenv verify --repair
    contains "$output" cuenv-saved/1/
    grep -q patched "$ROOT/cuenv-saved/1/${HEADER#"$ROOT"/}"
}

@test "--with keeps what is written while it runs" {
    install_minimal
    mkdir "$ROOT/work"
    (
        cd "$ROOT/work" || exit
        for ((count = 1; ; count++)); do
            : >"$count" || exit
            [[ ! -e $WORK/stop ]] || { echo "$count" >"$WORK/count" && exit; }
        done
    ) 3>&- &
    run add cufft
    touch "$WORK/stop"
    wait $!
    is "$status $(find "$ROOT/work" -type f | wc -l)" "0 $(cat "$WORK/count")"
}

@test "an install that is a link stays one" {
    install_minimal
    mv "$ROOT" "$WORK/elsewhere"
    ln -s "$WORK/elsewhere" "$ROOT"
    add curand
    [[ -L $ROOT && -e $WORK/elsewhere/$TARGET/lib/libcurand.so ]]
    cuenv remove 12.6 --store "$STORE"
    [[ -L $ROOT && ! -e $WORK/elsewhere ]]
    install_minimal
    [[ -L $ROOT && -e $WORK/elsewhere/bin/nvcc ]]
}

@test "nothing is written or deleted through a link inside an install" {
    install_minimal
    mv "$ROOT/$TARGET/lib" "$WORK/lib"
    ln -s "$WORK/lib" "$ROOT/$TARGET/lib"
    local before
    before=$(fingerprint "$WORK/lib")
    run -2 add curand
    contains "$output" 'replaced by a file or a link'
    cuenv remove 12.6
    is "$(fingerprint "$WORK/lib")" "$before"
}

@test "remove --force with a damaged record or a lost list deletes only what is provably cuenv's" {
    install_minimal
    echo mine >"$ROOT/bin/mine"
    mkdir "$ROOT/empty"
    rm "$ROOT"/.cuenv/files/cuda-driver-dev-*
    run -2 cuenv remove 12.6
    : >"$ROOT/.cuenv/install.json"
    is "$(cuenv remove 12.6 --force --json | jq -r '[.kept[] | sub(".*/"; "")] | join(" ")')" 'mine empty libcuda.so'
}

@test "remove keeps a patch of the same size, and needs no stamps to tell" {
    install_minimal
    sed -i s/cudart/CUDART/ "$HEADER"
    find "$ROOT" -type f -exec touch -d 2020-01-01 {} +
    is "$(cuenv remove 12.6 --json | jq -r '.kept[]')" "$HEADER"
}

@test "remove works on a full disk, and a failed one leaves the selection and every file" {
    install_minimal
    cuenv --select 12.6
    local selected
    selected=$(readlink "$HOME/.local/share/cuenv/selected")
    chmod 555 "$STORE"
    run -2 plain_cuenv remove 12.6 --force
    chmod 755 "$STORE"
    if ((UID == 0)); then
        chown nobody "$ROOT/bin"
        run -2 plain_cuenv remove 12.6 --force
        contains "$output" "cannot remove anything from $ROOT/bin"
    fi
    is "$(readlink "$HOME/.local/share/cuenv/selected")" "$selected"
    cuenv verify
    echo mine >"$ROOT/bin/mine"
    FAULT=full FAULT_AT=1 cuenv remove 12.6 --force
    is "$(find "$STORE" ! -type d)" "$ROOT/bin/mine"
    is "$(readlink "$HOME/.local/share/cuenv/selected")" scripts/none
}

@test "a lock file replaces only an empty file or another lock file, unless forced" {
    echo 'all:' >Makefile
    echo '{"format": 1}' >other.json
    for file in Makefile other.json; do
        run -2 cuenv lock 12.6 --output "$file"
        contains "$output" --force
    done
    mkdir bundle
    cp Makefile bundle/cuenv.lock
    run -2 cuenv fetch 12.6 --output bundle --yes
    is "$(cat Makefile bundle/cuenv.lock | paste -sd' ')" 'all: all:'
    : >empty
    cuenv lock 12.6 --output empty
    cuenv lock 12.9 --output empty
    cuenv lock 12.9 --output Makefile --force
    cmp empty Makefile
}

@test "a channel's password is not in any process's arguments" {
    faults '"match": "libcublas-12", "stall": 0'
    cuenv install 12.6 --channel "http://ann:s3/cret@${CHANNEL#*//}" --yes 2>/dev/null 3>&- &
    local parent=$! arguments
    eventually grep -q libcublas-12 "$SITE/.requests"
    arguments=$(ps -ww -o args= -p "$parent" --ppid "$parent")
    kill "$parent"
    contains "$arguments" cuenv-install
    lacks "$arguments" cret
}

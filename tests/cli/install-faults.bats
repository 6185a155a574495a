#!/usr/bin/env bats
# Whatever goes wrong, there is the whole toolkit or none, and the next try goes on from there.
load ../support/common
load ../support/install
load ../support/terminal

setup() {
    isolate
    confine
    preload_faults
    ROOT=$STORE/12.6.3-conda
    RANDOM=${CUENV_SEED:-4}
}
teardown() { stop_servers; }

install() { cuenv install 12.6 --channel "$CHANNEL" --yes "$@"; }
is_gone() { ! ps -o stat= -p "$1" | grep -qv Z; }

# Installs once, for WHOLE (the tree), BYTES (the plan's) and the log of calls that change the disk.
learn() {
    BYTES=$(FAULT_LOG=$WORK/calls install --json "$@" | jq .download_bytes)
    WHOLE=$(fingerprint "$ROOT")
}

is_whole_or_none() { [[ ! -e $ROOT ]] || is "$(fingerprint "$ROOT")" "$WHOLE"; }

finishes_cleanly() {
    install "$@" 2>/dev/null
    is "$(fingerprint "$ROOT")" "$WHOLE"
    is "$(store_names)" 12.6.3-conda
}

@test "the tree is flushed before the one rename that shows it" {
    serve_miniatures
    learn
    is "$(grep -v remove "$WORK/calls" | tail -2 | paste -sd' ')" 'syncfs rename'
    is "$(grep -c rename "$WORK/calls")" 1
}

@test "a kill or a full disk at any call leaves the whole toolkit or none" {
    serve_miniatures
    learn
    local point commit
    commit=$(grep -n rename "$WORK/calls" | cut -d: -f1)
    for point in {1..20}; do
        rm -r "$STORE"
        # The last few are around the rename.
        export FAULT_AT=$((point > 16 ? commit + point - 19 : 1 + RANDOM % (commit - 20))) FAULT=kill
        ((point % 2)) || FAULT=full
        run install
        ((point > 16)) || is "$status" 2
        [[ $FAULT == kill || $status == 0 ]] || contains "$output" 'No space left'
        unset FAULT_AT
        is_whole_or_none
        finishes_cleanly
    done
}

@test "a kill or a full disk while adding leaves the old toolkit sound, and the next try finishes" {
    serve_miniatures
    install --profile minimal
    cp -a "$ROOT" "$WORK/old"
    learn --with curand
    local point last
    last=$(grep -n syncfs "$WORK/calls" | cut -d: -f1)
    for point in $((1 + RANDOM % last)) $(seq $((last - 7)) $((last + 1))); do
        rm -r "$ROOT"
        cp -a "$WORK/old" "$ROOT"
        FAULT=$( ((point % 2)) && echo kill || echo full) FAULT_AT=$point run install --with curand
        ((point > last)) || is "$status" 2
        cuenv verify
        finishes_cleanly --with curand
    done
}

@test "the files of an unfinished addition go with the install" {
    serve_miniatures
    install --profile minimal
    FAULT_LOG=$WORK/calls install --with curand
    cuenv remove 12.6
    install --profile minimal
    FAULT=kill FAULT_AT=$(grep -n syncfs "$WORK/calls" | cut -d: -f1) run -2 install --with curand
    [[ -e $ROOT/$TARGET/lib/libcurand.so ]]
    cuenv remove 12.6
    is "$(store_names)" ''
}

# The plan is smaller than a socket's buffer, so the server holds still at the point of the kill.
@test "after kill -9 no child carries on, and the retry fetches at most 115% in all" {
    serve_miniatures
    learn
    has_arrived() {
        local folder=$STORE/.work-12.6.3-conda
        [[ $(stat -c %s "$folder"/libcublas-????????.part) == "$1" ]] &&
            [[ -n $(find "$folder" -name 'libcufft-????????.json' -o -name 'libcufft-????????.part' -size +390k) ]]
    }
    local before parent child at
    for _ in {1..5}; do
        rm -r "$STORE"
        before=$(served) at=$((1 + RANDOM * 25))
        faults "\"match\": \"libcublas-12\", \"stall\": $at, \"times\": 1"
        cuenv install 12.6 --channel "$CHANNEL" --yes 2>/dev/null 3>&- &
        parent=$!
        eventually has_arrived "$at"
        child=$(pgrep -P "$parent")
        kill -9 "$parent"
        eventually is_gone "$child"
        [[ ! -e $ROOT ]]
        finishes_cleanly
        (($(served) - before <= BYTES * 115 / 100))
    done
}

@test "a dropped connection resumes where it stopped, in this try or the next" {
    serve_miniatures
    learn
    local before at how
    for how in no_length with_length no_length with_length; do
        rm -r "$STORE"
        before=$(served) at=$((1 + RANDOM * 25))
        faults "\"match\": \"libcublas-12\", \"drop\": $at, \"$how\": true, \"times\": 1"
        finishes_cleanly
        is "$(($(served) - before)) $(requests "bytes=$at-")" "$BYTES 1"
    done
    rm -r "$STORE"
    before=$(served)
    faults '"match": "libcublas-12", "drop": 700000, "times": 1' '"match": "libcublas-12", "status": 410'
    run -2 install
    faults '"match": "none"'
    [[ ! -e $ROOT ]]
    finishes_cleanly
    (($(served) - before <= BYTES * 115 / 100))
}

@test "a wrong byte is caught wherever it is, and what was sound is not fetched again" {
    serve_miniatures
    learn
    for _ in {1..5}; do
        rm -r "$STORE"
        faults "\"match\": \"libcufft-12\", \"flip\": $((RANDOM * 12)), \"times\": 1"
        run -2 install
        [[ $output == *"$CHANNEL/"*'libcufft-12.6.85-0.conda is not the file that was published: its SHA-256'* && ! -e $ROOT ]]
        finishes_cleanly
    done
    (($(requests libcublas-12) <= 11))
}

@test "what a crash of the machine spoiled in the workspace is fetched again" {
    serve_miniatures
    learn
    rm -r "$STORE"
    faults '"match": "libcublas-12", "drop": 700000, "times": 1' '"match": "libcublas-12", "status": 503, "times": 2' \
        '"match": "libcublas-12", "status": 410, "times": 1'
    run -2 install
    for file in "$STORE"/.work-*/{libcublas-*.part,libcufft-????????/1}; do
        printf spoiled | dd of="$file" bs=1 seek=5000 conv=notrunc,nocreat status=none
    done
    finishes_cleanly
}

@test "space is checked before anything is fetched" {
    serve_miniatures
    FREE_BYTES=2000000 run -2 install
    contains "$output" 'not enough space'
    is "$(served) $(store_names)" '0 '
}

@test "installs at once all end well, and each gets its components" {
    serve_miniatures --rate 8
    local jobs=() with
    for with in cublas cublas cufft; do
        install --profile minimal --with "$with" 3>&- &
        jobs+=($!)
    done
    cuenv install 12.9 --channel "$CHANNEL" --yes
    for job in "${jobs[@]}"; do wait "$job"; done
    cuenv verify
    [[ -e $ROOT/$TARGET/lib/libcublas.so && -e $ROOT/$TARGET/lib/libcufft.so ]]
    is "$(requests libcublas-12) $(store_names)" '1 12.6.3-conda 12.9.1-conda'
}

@test "429, 5xx, a stall, a redirect and a server that ignores Range are all coped with" {
    serve_miniatures
    learn
    rm -r "$STORE"
    faults '"match": "libcurand-12", "status": 429, "retry_after": 1, "times": 1' \
        '"match": "cuda-cudart-12", "status": 502, "times": 2' \
        '"match": "libnvjitlink", "stall": 0, "times": 1' \
        "\"match\": \"libcufft-12\", \"redirect\": \"$URL\", \"times\": 3" \
        '"match": "libcublas-12", "drop": 300000, "times": 1' '"no_range": true'
    CUENV_STALL_SECONDS=1 finishes_cleanly
    is "$(requests libcurand-12) $(requests cuda-cudart-12) $(requests libnvjitlink)" '3 4 3'
}

@test "a page in place of an archive is named as one" {
    serve_miniatures
    faults '"match": "libcublas-12", "page": true'
    run -2 install
    contains "$output" 'libcublas-12.6.85-0.conda is not the file that was published: the server sent a web page'
}

@test "a proxy and netrc are honoured" {
    serve_miniatures
    faults '"login": "ann:s3cret"'
    run -2 install
    contains "$output" 'HTTP 401'
    echo 'machine 127.0.0.1 login ann password s3cret' >"$HOME/.netrc"
    no_proxy='' http_proxy=$URL CHANNEL=http://127.0.0.1:1/conda-forge install
    (($(requests 'GET http://127.0.0.1:1/.*libcublas-12') == 1))
}

@test "proxy_servers in a .condarc is honoured, however YAML spells it" {
    serve_miniatures
    local text count=0
    for text in "proxy_servers:\n  http: $URL\n  https: http://127.0.0.1:1" \
        "channels:\r\n  - a\r\nproxy_servers: # ours\r\n\r\n    # http: http://127.0.0.1:1\r\n    http: '$URL'\r\nssl_verify: true\r" \
        "proxy_servers: {https: \"http://127.0.0.1:1\", http: $URL}" \
        "proxy_servers:\n  http: http://127.0.0.1:1\n  'http://127.0.0.1': http://ann:\${PASSWORD}@${URL#*//}"; do
        printf '%b\n' "$text" >"$HOME/.condarc"
        PASSWORD=s3/cret no_proxy='' cuenv available --refresh --channel http://127.0.0.1:1/conda-forge
        is "$(requests 'GET http://127.0.0.1:1/.*noarch/repodata.json')" $((++count))
    done
}

@test "a password with any character logs in, and is never shown" {
    serve_miniatures
    local password
    for password in s3/cret s3?cret 's3#c ret' s3@c/ret; do
        faults "\"login\": \"ann:$password\""
        run -0 cuenv available --refresh --channel "http://ann:$password@${URL#*//}/conda-forge"
        contains "$output" "From conda, $CHANNEL."
        run -2 cuenv install 12.6 --mirror "http://ann:$password@${URL#*//}/nothing"
        contains "$output" "$URL/nothing/"
        lacks "$output" s3
    done
    run -2 cuenv available --channel "http://ann:12/s3cret@${URL#*//}/conda-forge"
    contains "$output" %2F
    lacks "$output" s3cret
}

@test "credentials reach the server, and no output or file" {
    serve_miniatures
    faults '"match": "libcurand-dev", "status": 400, "times": 1' '"login": "ann:s3cret"'
    mkdir -p "$SITE/t/s3cret-token"
    mv "$SITE/conda-forge" "$SITE/t/s3cret-token"
    CHANNEL=http://ann:s3cret@${URL#*//}/t/s3cret-token/conda-forge
    run -2 install
    contains "$output" 'HTTP 400'
    lacks "$output" s3cret
    run -0 install --json
    lacks "$output" s3cret
    cuenv lock 12.6 --output "$HOME/cuenv.lock"
    cuenv remove 12.6
    cuenv install "$HOME/cuenv.lock" --channel "$CHANNEL" --yes
    run -1 grep -r s3cret "$HOME"
    run -2 cuenv available --channel "${CHANNEL#*//}"
    lacks "$output" s3cret
}

@test "a custom authority is trusted only when named, and https never redirects to http" {
    command -v openssl >/dev/null || skip 'openssl is not installed'
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -days 2 \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem 2>/dev/null
    cat key.pem ca.pem >server.pem
    serve_miniatures
    local plain=$URL
    serve "$SITE" --certificate server.pem
    CHANNEL=$URL/conda-forge
    run -2 install
    contains "$output" 'cuenv set ca_file'
    write_settings "ca_file = \"$PWD/ca.pem\";"
    faults "\"match\": \"libcufft-12\", \"redirect\": \"$plain\", \"times\": 1"
    run -2 install
    contains "$output" 'redirects from https to http'
    is "$(requests libcufft-12)" 1
    install
}

@test "no archive writes outside its tree, makes a device or unpacks without end" {
    serve_miniatures
    while read -r member cause; do
        "$TESTS/support/publish" "$SITE" --member "$member"
        run -2 install --refresh
        contains "$output" "$cause"
        run -2 cuenv install 12.6 --mirror "$URL" --yes
        contains "$output" "$cause"
        is "$(find "$WORK" -name escaped)$(ls "$STORE")" ''
        rm -r "$STORE"
    done <<'CASES'
climb leads outside the toolkit
absolute leads outside the toolkit
absolute-link outside the toolkit
climbing-link outside the toolkit
chained-link outside the toolkit
hard-link is not one of its files
fifo is a device or a pipe
device is a device or a pipe
huge past the limit of 1 GiB
CASES
}

@test "setuid bits, a forged record and a link below a link are dropped" {
    serve_miniatures
    umask 022
    for member in setuid record link-below-link; do
        rm -rf "$STORE"
        "$TESTS/support/publish" "$SITE" --member "$member"
        install --refresh
        cuenv verify 12.6
        is "$(find "$ROOT" ! -type l -perm /6022)" ''
        is "$(find "$ROOT" -type l -exec realpath -m {} + | grep -v "^$ROOT")" ''
    done
}

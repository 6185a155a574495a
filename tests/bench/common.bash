# shellcheck shell=bash
# What every benchmark sources: a scratch home, the real toolkits, and one format for results.
set -euo pipefail
BENCH_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CUENV_BUILD=${CUENV_BUILD:-$BENCH_DIR/../../build}
REAL=$("$BENCH_DIR/../real/toolkits")
# On the toolkits' file system, so that hard links to them work.
WORK=$(mktemp -d "$REAL/.bench.XXXXXX")
trap 'rm -rf "$WORK"' EXIT
export BENCH_DIR REAL WORK REAL_HOME=$HOME HOME=$WORK/home PATH=$CUENV_BUILD/bin:/usr/local/bin:/usr/bin:/bin
export OLD=$REAL/old MID=$REAL/mid NEW=$REAL/new LEGACY=$REAL/legacy PARTIAL=$REAL/partial
export CUENV_SEARCH_PATH=$OLD:$MID:$NEW:$LEGACY:$PARTIAL
unset XDG_DATA_HOME XDG_CACHE_HOME XDG_CONFIG_HOME
mkdir -p "$HOME" && cd "$WORK"
# So that writing out an earlier build does not fall into the first timing.
sync

# COMMAND [HYPERFINE_OPTION...]: the median in milliseconds. No shell runs the command.
median_ms() {
    local options=("${@:2}")
    [[ ${options[*]} == *--runs* ]] || options+=(--warmup 3 --min-runs 5 --max-runs 200)
    hyperfine --shell=none --ignore-failure --style=none --export-json "$WORK/times.json" "${options[@]}" "$1" >/dev/null 2>&1
    jq '.results[0].median * 1000' "$WORK/times.json"
}

# COMMAND: the peak resident memory of its largest process, in MiB.
peak_mib() {
    eval "/usr/bin/time -f %M -o '$WORK/peak' $1" >/dev/null 2>&1 </dev/null || true
    awk 'END { print $1 / 1024 }' "$WORK/peak"
}

# NAME MS MIB [PEER PEER_MS]: one row of results.
report() {
    awk -v name="$1" -v ms="$2" -v mib="$3" -v peer="${4-}" -v peer_ms="${5-}" 'BEGIN {
        printf "%-44s %10.2f ms", name, ms
        printf mib == "" ? "           " : " %6.1f MiB", mib
        if (peer != "") printf "  %6.1fx  %s, %.2f ms", peer_ms / ms, peer, peer_ms
        print "" }'
}

# NAME COMMAND [PEER PEER_COMMAND]: times a command, beside its peer.
race() {
    report "$1" "$(median_ms "$2")" "$(peak_mib "$2")" "${3-}" "${4:+$(median_ms "$4")}"
}

#!/usr/bin/env bats
load ../support/common
load ../support/miniature

# Leaves usual.json and odd.json: the second has another driver and cuFFT, and one more toolkit.
setup() {
    isolate
    local root=$CUENV_SYSROOT/usr/local/cuda-12.6
    make_toolkit "$root" 12.6 && make_linked_library "$root/lib64" cufft 11.3.0.4
    make_driver 560.35.05 0x2330
    SLURMD_NODENAME=usual cuenv snapshot >usual.json
    make_driver 570.86.10 0x2330
    make_linked_library "$root/lib64" cufft 11.2.6.59
    for release in 12.1 12.2 12.3 12.4 12.5 12.8; do make_toolkit "$CUENV_SYSROOT/opt/cuda-$release" $release; done
    SLURMD_NODENAME=odd cuenv snapshot >odd.json
}

as() { sed "s/\"host\":\"[a-z]*\"/\"host\":\"$2\"/" "$1"; }
groups() { cuenv diff --json | jq -c '[.groups[].nodes]'; }

@test "a snapshot is one line of JSON, and equal ones agree" {
    is "$(wc -l <odd.json) $(jq .cuenv_snapshot odd.json)" '1 1'
    run -0 cuenv diff usual.json usual.json
    contains "$output" '2 nodes agree'
}

@test "nodes are grouped, the largest group first, with what differs on the rest" {
    { as odd.json n04 && for node in n01 n02 n03 n07 login; do as usual.json $node; done; } >all
    run -1 cuenv diff - <all
    contains "$output" '5 nodes agree: login, n[01-03,07]'
    contains "$output" '1 node differs: n04'
    contains "$output" '570.86.10  (there: 560.35.05)'
    contains "$output" '11.2.6.59 library-only  (there: 11.3.0.4 library-only)'
    is "$(grep -c /opt/cuda-12.1 <<<"$output")" 1
}

@test "srun's and pdsh's labels are accepted" {
    is "$({ sed 's/^/ 0: /' usual.json && sed 's/^/10: /' odd.json; } | groups)" '[["usual"],["odd"]]'
    is "$(for node in a b; do sed "s/^/$node: /" usual.json; done | groups)" '[["a","b"]]'
}

@test "a snapshot as people save it reads as a clean one" {
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' odd.json && echo; } >windows.json
    jq -S . odd.json >spread.json
    head -c -1 odd.json >unended.json
    run -0 cuenv diff odd.json windows.json spread.json unended.json
    contains "$output" '4 nodes agree'
}

@test "a garbled line is named, and the others still count" {
    { cat usual.json && head -c 200 usual.json && printf '\nsrun: error: n9: \e[2J\n' && sed 's/shot":1/shot":2/' usual.json && cat usual.json; } >all
    run -1 cuenv diff all
    contains "$output" 'all:2: this snapshot is cut short'
    contains "$output" 'all:3: not a snapshot: srun: error: n9: \x1b[2J'
    contains "$output" 'all:4: this snapshot is from a newer cuenv'
    contains "$output" '2 nodes agree'
    touch empty && run -1 cuenv diff usual.json empty
    contains "$output" 'empty is empty'
    run -2 cuenv diff /dev/null
    run -2 cuenv diff absent
}

@test "under srun, pieces of 1,024 bytes can come in any order" {
    for node in a b c; do SLURM_STEP_ID=0 SLURMD_NODENAME=$node cuenv snapshot | split -b 1024 - piece-$node; done
    (($(find . -name 'piece-a*' | wc -l) > 1))
    for seed in 1 2 3 4 5; do
        is "$({ find . -name 'piece-*' | shuf --random-source=<(yes $seed) | xargs cat && echo && cat odd.json; } | groups)" '[["a","b","c","odd"]]'
    done
    rm piece-aaa
    run -1 cuenv diff <(cat piece-*)
    contains "$output" 'a: part of its snapshot is missing'
}

@test "a slow node is named, and one that cannot measure is set apart" {
    for pair in a:2900 b:2950 c:1400; do jq -c "{cuenv_snapshot, host: \"${pair%:*}\", gb_per_s: {fft: ${pair#*:}}, state}" usual.json; done >all
    run -1 cuenv diff all
    contains "$output" 'c: fft runs at 1400 GB/s, and the median is 2900'
    lacks "$output" 'b: fft'
    is "$(cuenv snapshot --throughput 2>/dev/null | jq -r .state.throughput.all)" 'no toolkit is active'
}

@test "no change to a snapshot's bytes crashes diff" {
    python3 - >mutated <<'PYTHON'
import random, sys
random.seed(4)
line = open("odd.json", "rb").read().replace(b'"state"', b'"part":0,"parts":1,"gb_per_s":{"fft":1},"state"')
for _ in range(3000):
    changed = bytearray(line)
    for _ in range(random.randrange(1, 4)):
        at = random.randrange(len(changed) if random.random() < 0.5 else 100)
        changed[at:at + random.randrange(3)] = random.choice([b"", b"{", b"}", b'"', b"9", b"-", b"\0", b"\xff", b"[]", b"\n"])
    sys.stdout.buffer.write(changed)
PYTHON
    run -1 cuenv diff mutated
    cuenv diff --json mutated 2>/dev/null | jq -e '.groups | length > 1'
}

@test "garbled lines are counted, and only the first are kept" {
    { echo '{' && cat usual.json && yes garbled | head -n 500000 && cat usual.json; } >all
    is "$(cuenv diff --json all 2>said | jq -c '[.garbled_count, (.garbled | length), .groups[].nodes]')" '[500001,1000,["usual","usual"]]'
    is "$(tail -n 1 said)" 'cuenv: and 499981 more such lines'
    run -2 cuenv diff /dev/zero
    contains "$output" 'longer than the limit of 4 MiB'
}

@test "unfinished snapshots cannot take more memory than the limit" {
    seq 100000 | sed 's/.*/{"cuenv_snapshot":1,"host":"n&","parts":4096,"state":{}}/' >all
    run -2 cuenv diff all
    contains "$output" 'more than the limit of 400 MiB'
}

@test "a huge snapshot is not repeated for every other node" {
    jq -c '.state.tools = ([range(20000) | {key: "k\(.)", value: "v"}] | from_entries)' usual.json >all
    for node in $(seq 20); do sed "s/560.35.05/$node/" usual.json; done >>all
    is "$(cuenv diff --json all | jq -c '[.groups[1:][] | [.lacks_more, ([.differences[] | select(.value == null)] | length)]] | unique')" '[[true,100]]'
}

@test "the groups and differences of any fleet are those that its JSON has" {
    python3 - <<'PYTHON'
import json, random, subprocess
random.seed(10)
def some(names, value):
    return {name: value() for name in random.sample(names, random.randint(1, len(names)))}
def flat(state):
    return {(section, key): text for section in state for key, text in state[section].items()}
for _ in range(40):
    states = {f"n{i}": some("ab", lambda: some("xy", lambda: random.choice("1x"))) for i in range(60)}
    lines = [json.dumps({"cuenv_snapshot": 1, "host": host, "state": state}) for host, state in states.items()]
    ran = subprocess.run(["cuenv", "diff", "--json"], input="\n".join(lines), capture_output=True, text=True)
    groups = json.loads(ran.stdout)["groups"]
    usual = flat(states[groups[0]["nodes"][0]])
    for group in groups:
        own = flat(states[group["nodes"][0]])
        assert set(group["nodes"]) == {host for host in states if flat(states[host]) == own}
        assert {(d["section"], d["key"]): (d["usual"], d["value"]) for d in group["differences"]} == {
            key: (usual.get(key), own.get(key)) for key in usual | own if usual.get(key) != own.get(key)}
    assert sum(len(group["nodes"]) for group in groups) == len(states)
PYTHON
}

@test "a host that is in several files is named with each, and the others stay bare" {
    for pair in a:1400 b:2950 c:2900; do jq -c "{cuenv_snapshot, host: \"vm\", gb_per_s: {fft: ${pair#*:}}, state}" usual.json >"${pair%:*}"; done
    run -1 cuenv diff a b c usual.json
    contains "$output" '4 nodes agree: usual, vm (a), vm (b), vm (c)'
    contains "$output" 'vm (a): fft runs at 1400'
}

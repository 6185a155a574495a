#!/usr/bin/env bats
# A real Slurm on loopback, with six nodes of which two differ.
# shellcheck disable=SC2016
load ../support/common
load ../support/terminal

setup() {
    ((EUID == 0)) || skip 'slurmd needs root'
    isolate
    use_real_toolkits
    PATH=$PATH:/usr/sbin
    # What a node has, by its name: n5 lacks 13.2, and n6 has a broken CUDA_HOME.
    cat >node <<'SCRIPT'
#!/bin/sh
node=${SLURMD_NODENAME:-$1}
[ "$node" != n5 ] || CUENV_SEARCH_PATH=$OLD:$MID:$LEGACY:$PARTIAL
[ "$node" != n6 ] || export CUDA_HOME=":$MID"
exec cuenv snapshot
SCRIPT
    chmod +x node
}

teardown() { cat "$WORK"/slurm/*.pid 2>/dev/null | xargs -r kill; }

start_slurm() {
    local at=$WORK/slurm port=$((20000 + $$ % 1000 * 10)) node
    mkdir "$at"
    mungekey --create --keyfile "$at/key"
    munged --force --key-file "$at/key" --socket "$at/munge" --pid-file "$at/munge.pid" --log-file "$at/munge.log" --seed-file "$at/seed" 3>&-
    export SLURM_CONF=$at/slurm.conf
    cat >"$SLURM_CONF" <<CONFIG
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$at/munge
SlurmUser=root
ProctrackType=proctrack/pgid
StateSaveLocation=$at/state
SlurmdSpoolDir=$at/%n
SlurmctldPidFile=$at/controller.pid
SlurmdPidFile=$at/%n.pid
SlurmctldLogFile=$at/controller.log
SlurmdLogFile=$at/%n.log
NodeName=n[1-6] NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=[$((port + 1))-$((port + 6))]
PartitionName=all Nodes=ALL Default=YES
CONFIG
    slurmctld 3>&-
    for node in 1 2 3 4 5 6; do slurmd -N n$node 3>&-; done
    all_idle() { is "$(sinfo --noheader --format '%D %t')" '6 idle'; }
    eventually all_idle
}

assert_groups() {
    contains "$1" '4 nodes agree: n[1-4]'
    contains "$1" '1 node differs: n5'
    contains "$1" 'absent  (there: 13.2.0)'
    contains "$1" '1 node differs: n6'
    contains "$1" bad-variable
    lacks "$1" cuenv:
}

@test "srun cuenv snapshot | cuenv diff -, with and without labels" {
    start_slurm
    for options in '' --label; do
        run -1 bash -c "timeout 60 srun --nodes 6 $options ./node | cuenv diff -"
        assert_groups "$output"
    done
}

@test "the same through pdsh" {
    run -1 bash -c 'pdsh -R exec -w "n[1-6]" ./node %h | cuenv diff -'
    assert_groups "$output"
}

#!/usr/bin/env bats
# diff on inputs of hundreds of megabytes, under a cap on memory that the sanitizers could not start in.
load ../support/common

setup() { isolate; }

# KIB ARGUMENT...
diff_within() { (ulimit -v "$1" && cuenv diff "${@:2}"); }

@test "100,000 different snapshots of five real toolkits fit in 200 MB" {
    use_real_toolkits
    cuenv snapshot >one
    fleet() { awk '{ split($0, around, /"driver":"[^"]*"/); for (i = 0; i < 100000; i++) print around[1] "\"driver\":\"" i "\"" around[2] }' one; }
    is "$(fleet | diff_within 195000 | grep -c '^1 node')" 100000
    is "$(fleet | diff_within 195000 --json | jq '.groups | length')" 100000
}

@test "300 MB of garbled lines fit in 50 MB, and the snapshot after them still counts" {
    is "$({ yes 'garbled 9' | head -n 30000000 && cuenv snapshot; } | diff_within 50000 --json 2>/dev/null |
        jq -c '[.garbled_count, (.groups | length)]')" '[30000000,1]'
}

#!/usr/bin/env bats
load ../support/common

setup() { isolate; }

commands() { cuenv --help | sed -n 's/^  \([a-z-]*\)  .*/\1/p'; }

@test "every command's help has a usage line and an example" {
    (($(commands | wc -l) > 10))
    for command in $(commands); do
        run -0 cuenv "$command" --help
        contains "$output" "Usage: cuenv $command"
        contains "${output#*Example:}" cuenv
    done
}

@test "a mistyped command or option gets a suggestion" {
    run -2 cuenv lsit
    contains "$output" "Did you mean \`cuenv list\`"
    run -2 cuenv list --jsno
    contains "$output" 'Did you mean --json'
    run -2 cuenv 12.6
    contains "$output" 'cuenv --select 12.6'
}

@test "a missing or surplus argument gets the usage" {
    run -2 cuenv --select
    contains "$output" 'Usage: cuenv select SPEC'
    run -2 cuenv list extra
    contains "$output" 'too many arguments'
}

@test "output that cannot be written is a failure" {
    run -2 bash -c 'cuenv list >/dev/full'
    contains "$output" 'No space left'
}

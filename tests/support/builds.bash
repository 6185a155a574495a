# shellcheck shell=bash
# Builds tests/real/project with real toolkits.

# What the program prints, after any "nvcc X.Y ", when all of it comes from one release.
declare -gA VERSIONS=(
    [12.1]='runtime 12010 cufft 11002 11002 cusparse 1 1'
    [12.6]='runtime 12060 cufft 11300 11300 cusparse 5 5'
    [13.2]='runtime 13020 cufft 12200 12200 cusparse 7 7'
)

# FOLDER TOOLKIT: a g++ with that toolkit's nvcc beside it, as a distribution's package leaves them.
make_distribution() {
    mkdir -p "$1" && ln -s /usr/bin/g++ "$1/g++"
    printf '#!/bin/sh\nexec %s "$@"\n' "$2/bin/nvcc" >"$1/nvcc" && chmod +x "$1/nvcc"
}

# PROGRAM RELEASE
runs_on() {
    local printed
    printed=$("$1") || return
    is "${printed#"nvcc $2 "}" "${VERSIONS[$2]}"
}

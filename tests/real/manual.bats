#!/usr/bin/env bats
# Runs each page's `sh` blocks, in order. A block that needs a GPU, a cluster or NVIDIA's servers says `shell`.
# shellcheck disable=SC2016
load ../support/common

setup() {
    isolate
    use_real_toolkits
    # With a conda client at hand, as the pages assume.
    mkdir "$WORK/bin" && ln -s "$(PATH=$PATH:/usr/local/bin command -v micromamba)" "$WORK/bin"
    PATH=$PATH:$WORK/bin
    cp "$REAL_HOME"/.{conda,mamba}rc "$HOME" 2>/dev/null || true
    cp "$TESTS/real/project/versions.cu" fft.cu
}

teardown() { rm -rf "${WORK:?}"/*; }

runs() {
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$TESTS/../$1" >"$WORK/page.sh"
    [ -s "$WORK/page.sh" ]
    # Without this, set -e would pass over a failure before an &&.
    sed -i '/[\\|]$/!s/ && /; /g' "$WORK/page.sh"
    bash -eux "$WORK/page.sh"
}

@test "every page with examples has a test here" {
    cd "$TESTS/.."
    while read -r page; do
        grep -qF "runs $page;" "$BATS_TEST_FILENAME"
    done < <(grep -l '^```sh$' README.md docs/*.md)
}

@test "README.md" { runs README.md; }
@test "toolkits.md" { runs docs/toolkits.md; }
@test "switching.md" { runs docs/switching.md; }
@test "building.md" { runs docs/building.md; }
@test "clusters.md" { runs docs/clusters.md; }
@test "install.md" { runs docs/install.md; }

#!/usr/bin/env bats
# Installing from NVIDIA's archives and .run installers.
load ../support/common
load ../support/miniature
load ../support/install

setup() {
    isolate
    confine
    serve_miniatures
    preload_faults
    write_settings "mirror = \"$URL/compute\";"
    RUNFILE=$(echo "$SITE"/compute/cuda/12.6.3/local_installers/*.run)
}
teardown() { stop_servers; }

files() { cuenv install --dry-run --json "$@" | jq -r '[.packages[].url | sub(".*/"; "")] | join(" ")'; }

is_standard() {
    is "$(readlink "$1/include" "$1/lib64" | paste -sd' ')" "$TARGET/include $TARGET/lib"
    is "$(listed "$1" '"\(.version) \(.can_compile)"')" '12.6.3 true'
    [[ -e $1/include/cuda_runtime_api.h && -e $1/lib64/libcudart.so && -w $1/bin/nvcc ]]
    is "$(find "$1" -iname '*driver*' -o -name 'NVIDIA*' -o -name cuda-installer)" ''
    [[ ! -e $WORK/executed ]]
    cuenv verify "$1"
}

@test "with no conda client the source is NVIDIA, whose archives merge into a standard tree" {
    local root=$STORE/12.6.3-nvidia
    cuenv install 12.6 --yes
    is_standard "$root"
    is "$(cat "$root/licenses/libcufft/LICENSE")" libcufft
    is "$(head -1 "$root/pkgconfig/cudart.pc")" "cudaroot=$root"
}

@test "releases are listed at run time, from a mirror at any of its levels" {
    cp -R "$SITE/compute/cuda/redist" "$SITE/flat"
    for mirror in "$URL" "$URL/compute/" "$URL/compute/cuda/redist/" "$SITE"; do
        is "$(cuenv available --mirror "$mirror" --json | jq -r '[.releases[].version] | join(" ")')" '12.10.0 12.6.3'
    done
    contains "$(files 12.6 --mirror "$URL/flat")" cuda_nvcc
    run -2 cuenv install 12.1 --yes
    contains "$output" '--from conda'
}

@test "cuDNN and NCCL are the newest that fit, and join an existing install" {
    cuenv install 12.6 --profile minimal --yes
    run -0 cuenv install 12.6 --with cudnn,nccl --yes
    contains "$output" 'no hash for this build of NCCL'
    [[ -e $STORE/12.6.3-nvidia/lib64/libcudnn.so.9.11.0 && -e $STORE/12.6.3-nvidia/include/nccl.h ]]
    cuenv lock 12.6 | jq -e '.packages[] | select(.name == "nccl") | (.url | test("2.21.5-1\\+cuda12.4")) and .sha256'
}

@test "cuDNN is the newest that the GPU runs, from either source" {
    contains "$(files 12.6 --with cudnn)" 9.11.0_cuda12
    contains "$(cuenv install 12.6 --with cudnn --dry-run)" 'needs a GPU of sm_75 or later'
    make_driver 575.57.08 0x1eb8 # a T4
    contains "$(files 12.6 --with cudnn)" 9.11.0_cuda12
    contains "$(files 12.9 --with cudnn --channel "$CHANNEL")" cudnn-9.12.0
    make_driver 575.57.08 0x1db4 # a V100
    contains "$(files 12.6 --with cudnn)" 9.8.0_cuda12
    contains "$(files 12.9 --with cudnn --channel "$CHANNEL")" cudnn-9.10.2
    contains "$(cuenv install 12.6 --with cudnn --dry-run)" "newest that runs on this machine's sm_70"
}

@test "NCCL is checked against the manifest of the build that is served, from a server or a folder" {
    for mirror in "$URL" "$SITE" "$SITE/compute"; do
        cuenv install 12.10 --with nccl --mirror "$mirror" --dry-run --json |
            jq -e '.packages[] | select(.name == "nccl") | .version == "2.29.2" and (.sha256 | test("[1-9]"))'
        contains "$(files 12.6 --with nccl --mirror "$mirror")" nccl_2.21.5-1+cuda12.4
    done
    faults '"match": "nccl/redist", "status": 410'
    run -2 cuenv install 12.10 --with nccl --dry-run
    contains "$output" 'HTTP 410'
    cuenv install 12.10 --with nccl --mirror "$SITE" --yes
    [[ -e $STORE/12.10.0-nvidia/lib64/libnccl.so.2.29.2 ]]
}

@test "NCCL's archives are found under the names that they have from 2.31 on" {
    rm -r "$SITE/compute/nccl"
    cuenv install 12.10 --with nccl --mirror "$SITE" --yes
    [[ -e $STORE/12.10.0-nvidia/lib64/libnccl.so.2.31.2 ]]
}

@test "the releases whose manifests hold no toolkit come from their installers" {
    lacks "$(cuenv available)" 11.
    is "$(cuenv available --from runfile --json | jq -r '.releases[].version' | grep -c '^11.2.2\|^11.4.1')" 2
    run -2 cuenv install 11.4.1 --from nvidia --yes
    contains "$output" 'use --from runfile'
    cuenv install 11.2 --yes
    is "$(cuenv exec 11.2 -- nvcc)" 11.2.152
}

@test "a Jetson gets linux-aarch64 before CUDA 13, and linux-sbsa from then on" {
    local redist=$SITE/compute/cuda/redist label
    for label in 12.6.3 13.0.2; do
        jq -n '{version: "1"} + (["aarch64", "sbsa"] | map({key: "linux-\(.)",
            value: {relative_path: "\(.).tar.xz", sha256: ("a" * 64), size: "1"}}) | from_entries) |
            {cuda_nvcc: ., cuda_cudart: .}' >"$redist/redistrib_$label.json"
    done
    is "$(files 12.6 --arch sbsa)" 'sbsa.tar.xz sbsa.tar.xz'
    mkdir -p "$CUENV_SYSROOT/etc"
    echo '# R36 (release), REVISION: 4.0' >"$CUENV_SYSROOT/etc/nv_tegra_release"
    is "$(files 12.6)" 'aarch64.tar.xz aarch64.tar.xz'
    is "$(files 13.0)" 'sbsa.tar.xz sbsa.tar.xz'
    run -2 cuenv install 12.6 --from runfile --dry-run
    contains "$output" 'no .run installer of CUDA 12.6.3 for jetson'
}

@test "a page, a truncated manifest and an unknown release each name the URL and the cause" {
    local manifest=compute/cuda/redist/redistrib_12.6.3.json
    run -2 cuenv install 12.6.9 --yes
    contains "$output" "no CUDA release 12.6.9 here: cannot fetch $URL/compute/cuda/redist/redistrib_12.6.9.json"
    truncate -s 300 "$SITE/$manifest"
    run -2 cuenv install 12.6 --yes
    contains "$output" "$URL/$manifest: it is truncated"
    faults '"page": true'
    run -2 cuenv install 12.6.3 --yes
    contains "$output" "$URL/$manifest: the server sent a web page"
    run -2 cuenv available
    contains "$output" "$URL/compute/cuda/redist/ names no redistrib_"
}

@test "NVIDIA's real manifests plan for both processors" {
    local real=${SHARED:-$TESTS/../../shared}/facts/data/nvidia-redist manifest release arch
    [[ -d $real ]] || skip 'there are no real manifests beside the repository'
    rm -r "$SITE"/compute/{cuda,cudnn}/redist
    ln -s "$real/cuda" "$SITE/compute/cuda/redist"
    ln -s "$real/cudnn" "$SITE/compute/cudnn/redist"
    for manifest in "$real"/cuda/*.json; do
        release=${manifest##*_} release=${release%.json}
        for arch in x86_64 sbsa; do
            cuenv install "$release" --arch "$arch" --profile full --dry-run --json |
                jq -e --slurpfile real "$manifest" --arg platform "linux-$arch" '(.packages | length > 15) and
                    all(.packages[]; $real[0][.name][$platform] as $it | .sha256 == $it.sha256 and
                        (.size | tostring) == $it.size and (.name | test("driver|compat|fabric") | not))'
        done
    done
    is "$(cuenv install 13.0 --arch x86_64 --profile minimal --dry-run --json | jq -r '[.packages[].name] | join(" ")')" \
        'cuda_nvcc cuda_crt libnvvm libnvptxcompiler cuda_cudart cuda_culibos cuda_cccl'
    contains "$(files 12.6.3 --arch jetson --with cudnn)" cuda_nvcc-linux-aarch64
    contains "$(files 13.0 --arch jetson)" cuda_nvcc-linux-sbsa
    contains "$(files 11.8 --with cudnn)" 9.8.0.87_cuda11
    contains "$(files 13.0 --with cudnn)" 9.14.0.64_cuda13
}

@test "a plan for another processor is not installed here" {
    local other=sbsa
    [[ $(uname -m) == x86_64 ]] || other=x86_64
    cuenv lock 12.6 | jq ".arch = \"$other\"" >other.lock
    run -2 cuenv install other.lock --yes
    contains "$output" "this plan is for $other"
    cuenv fetch other.lock --output bundle --yes
}

@test "a .run installer is fetched, checked and unpacked without being run" {
    cuenv install 12.6 --from runfile --profile minimal --yes
    is_standard "$STORE/12.6.3-runfile"
    [[ ! -e $STORE/12.6.3-runfile/lib64/libcufft.so ]]
    cuenv install 12.6 --with cufft,cudnn --yes
    [[ -e $STORE/12.6.3-runfile/lib64/libcufft.so && -e $STORE/12.6.3-runfile/lib64/libcudnn.so ]]
    cuenv remove 12.6
    faults '"match": ".run", "flip": 5'
    run -2 cuenv install 12.6 --from runfile --yes
    contains "$output" 'its MD5 hash is'
}

@test "a local .run file needs no network, and its folder is not recorded" {
    cp "$RUNFILE" "$HOME"
    stop_servers
    cuenv install "$HOME"/*.run --yes
    is_standard "$STORE/12.6.3-runfile"
    run -1 grep -r "$HOME/cuda" "$STORE"
    rm "$STORE/12.6.3-runfile/bin/nvcc"
    run -2 cuenv verify --repair
    contains "$output" --archives
    cuenv verify --repair --archives "$HOME"
}

@test "a local .run file that is damaged, cut short, nameless or unverifiable is refused" {
    local name=${RUNFILE##*/}
    cp "$RUNFILE" .
    printf x | dd of="$name" bs=1 seek=99999 conv=notrunc status=none
    run -2 cuenv install "$name" --yes
    contains "$output" 'its MD5 hash is'
    truncate -s 100000 "$name"
    run -2 cuenv install "$name" --yes
    contains "$output" 'it is truncated'
    sed -E '3s/[0-9a-f]{32}/00000000000000000000000000000000/' "$RUNFILE" >cuda.run
    run -2 cuenv install cuda.run --yes
    contains "$output" 'does not say its release'
    run -2 cuenv install 12.6.4 --file cuda.run --yes
    contains "$output" 'carries no checksum'
    is "$(cuenv list --json | jq '.toolkits | length')" 0
    cuenv install 12.6.4 --file cuda.run --checksum "$(sha256sum <cuda.run | cut -c-64)" --yes
}

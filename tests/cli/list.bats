#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031
load ../support/common
load ../support/miniature

setup() {
    isolate
    S=$CUENV_SYSROOT
}

summary() { cuenv list --json | jq -r '.toolkits[] | "\(.origin) \(.version) \(.can_compile)"' | sort | paste -sd ,; }
count() { cuenv list --json | jq '.toolkits | length'; }

@test "an empty machine says how to get a toolkit" {
    run -0 cuenv
    contains "$output" 'cuenv install latest'
    is "$(cuenv list --json | jq -c .toolkits)" '[]'
}

@test "one real folder is one entry, however many links and variables reach it" {
    make_toolkit "$S/usr/local/cuda-99" 12.6
    mkdir -p "$S/etc/alternatives" bin
    ln -s "$S/usr/local/cuda-99" "$S/etc/alternatives/cuda" && ln -s "$S/etc/alternatives/cuda" "$S/usr/local/cuda"
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$S/usr/local/cuda/bin/nvcc" >bin/nvcc && chmod +x bin/nvcc
    id=$(listed "$S/usr/local/cuda-99" .id)
    export PATH=$PWD/bin:$PATH CUDA_HOME=$S/usr/local/cuda/ CUDA_PATH=$S/usr/local/cuda/lib64 LD_LIBRARY_PATH=$S/usr/local/cuda/lib64 CUENV_SEARCH_PATH=$S/usr/local
    is "$(summary)" 'system 12.6 true'
    is "$(listed "$S/usr/local/cuda-99" '"\(.id) \(.active)"')" "$id true"
    is "$(cuenv exec 12.6 -- cuenv list --json | jq '.toolkits | length')" 1
    [ ! -e "$WORK/executed" ]
}

@test "PATH, the variables, the search path and the settings each lead to a toolkit" {
    make_toolkit "$WORK/far/x" 12.6
    is "$(count)" 0
    for setting in PATH="$WORK/far/x/bin:$PATH" CUDA_HOME="$WORK/far/x" CUDAToolkit_ROOT="$WORK/far/x" CUDACXX="$WORK/far/x/bin/nvcc" \
        LD_LIBRARY_PATH="$WORK/far/x/lib64" CUENV_SEARCH_PATH="$WORK/far" CUENV_SEARCH_PATH="/absent::$WORK/far/x"; do
        is "$(env "$setting" cuenv list --json | jq -r '.toolkits[].root')" "$WORK/far/x"
    done
    cuenv add ../far/x
    is "$(summary)" 'custom 12.6 true'
    cuenv forget ../far/x
    is "$(count)" 0
}

@test "the loader's cache leads to a toolkit" {
    make_toolkit "$S/far" 12.6
    mkdir "$S/etc" && echo /far/lib64 >"$S/etc/ld.so.conf"
    unshare --map-root-user /sbin/ldconfig -r "$S" || /sbin/ldconfig -r "$S" || skip 'ldconfig -r is not allowed here'
    is "$(summary)" 'custom 12.6 true'
}

@test "Debian's scattered package is one install" {
    make_parts "$S/usr/lib/nvidia-cuda-toolkit/bin" "$S/usr/include" "$S/usr/lib/$(uname -m)-linux-gnu" 11.8
    mkdir -p "$S/usr/bin" "$S/usr/lib/cuda/"{bin,include,lib64}
    printf '#!/bin/sh\n\nexec %s "$@"\n' "$S/usr/lib/nvidia-cuda-toolkit/bin/nvcc" >"$S/usr/bin/nvcc" && chmod +x "$S/usr/bin/nvcc"
    PATH=$S/usr/bin:$PATH
    is "$(summary)" 'debian 11.8 true'
    is "$(listed "$S/usr" '"\(.active) \(.components.cudart.status)"')" 'true ok'
}

@test "the HPC SDK's cuda and math_libs are one install" {
    sdk=$S/opt/nvidia/hpc_sdk/Linux_$(uname -m)/24.11
    make_toolkit "$sdk/cuda/12.6" 12.6 && ln -s 12.6/bin "$sdk/cuda/bin"
    make_linked_library "$sdk/math_libs/12.6/lib64" cufft 11.3.0.4
    make_library_header "$sdk/math_libs/12.6/include" cufft 11.3.0.4
    export CUDA_PATH=$sdk/math_libs/12.6 CUDA_HOME=$sdk/cuda
    is "$(summary)" 'hpcsdk 12.6 true'
    is "$(listed "$sdk/cuda/12.6" .components.cufft.status)" ok
}

@test "conda's three layouts are found, from environments.txt, the usual roots, the active one and pixi" {
    make_toolkit "$WORK/forge" 12.6 && rm "$WORK/forge/"{include,lib64}
    make_parts "$HOME/miniforge3/envs/flat/"{bin,include,lib} 12.1
    make_linked_library "$WORK/old/lib" cudart 11.8.89
    make_toolkit .pixi/envs/default 12.8
    mkdir -p {"$WORK/forge","$HOME/miniforge3"{,/envs/flat},"$WORK/old",.pixi/envs/default}/conda-meta "$HOME/.conda" "$HOME/miniforge3/lib"
    printf '%s\r\n' "$WORK/forge" /gone >"$HOME/.conda/environments.txt"
    is "$(CONDA_PREFIX=$WORK/old summary)" 'conda 11.8.0 false,conda 12.1 true,conda 12.6 true,conda 12.8 true'
}

@test "wheels take their versions from their records, and a lone ptxas cannot compile" {
    make_wheels "$HOME/.local" 12.4
    make_program "$HOME/.local/lib/python3.11/site-packages/nvidia/cuda_nvcc/bin/ptxas" 12.4.1
    make_parts "$WORK/env/lib/python3.12/site-packages/nvidia/cu13/"{bin,include,lib} 13.0
    is "$(VIRTUAL_ENV=$WORK/env summary)" 'pip 12.4 false,pip 13.0 true'
}

@test "Spack, EasyBuild, Nix and Jetson are told apart" {
    make_toolkit "$HOME/spack/opt/spack/linux/gcc/cuda-12.1.1-abc" 12.1 && mkdir "$HOME/spack/opt/spack/linux/gcc/cuda-12.1.1-abc/.spack"
    make_toolkit "$WORK/eb/software/CUDA/12.4.0" 12.4 && mkdir "$WORK/eb/software/CUDA/12.4.0/easybuild"
    store=$S/nix/store && make_parts "$store/"{a-cuda_nvcc/bin,b-cuda_cudart/include,b-cuda_cudart/lib} 12.8
    mkdir "$store/c-cuda-merged-12.8" && cp -rs "$store"/[ab]-*/* "$store/c-cuda-merged-12.8"
    make_parts "$S/usr/local/cuda-12.6/"{bin,targets/aarch64-linux/include,targets/aarch64-linux/lib} 12.6
    export EASYBUILD_PREFIX=$WORK/eb PATH=$store/c-cuda-merged-12.8/bin:$PATH
    is "$(summary)" 'easybuild 12.4 true,jetson 12.6 true,nix 12.8 true,spack 12.1 true'
    is "$(listed "$store/c-cuda-merged-12.8" .active)" true
}

@test "version files are read, and a date in one is not a release" {
    make_linked_library "$S/opt/cuda/lib64" nppc 1.2.3
    is "$(summary)" 'system null false'
    printf 'CUDA Version 9.1.85\nCUDA Patch Version 9.1.85.1\n' >"$S/opt/cuda/version.txt"
    is "$(summary)" 'system 9.1.85 false'
    echo '{"cuda": {"version": "12.2.20230823"}}' >"$S/opt/cuda/version.json"
    is "$(summary)" 'system 12.2 false'
    echo '{"cuda": {"version": "12.2.2"}}' >"$S/opt/cuda/version.json"
    is "$(summary)" 'system 12.2.2 false'
}

@test "a library whose name has only a major is unknown, not a mismatch" {
    make_toolkit "$S/opt/cuda" 13.0
    make_library "$S/opt/cuda/lib64/libcufft.so.12" libcufft.so.12
    make_library_header "$S/opt/cuda/include" cufft 12.0.0.61
    is "$(listed "$S/opt/cuda" '.components.cufft | "\(.header) \(.library) \(.soname) \(.status)"')" '12.0.0.61 12 libcufft.so.12 unknown'
}

@test "a prefix that blends two releases is caught" {
    make_toolkit "$S/opt/cuda" 12.6
    make_linked_library "$S/opt/cuda/lib64" cufft 11.0.2.54 && make_library_header "$S/opt/cuda/include" cufft 11.3.0.4
    make_linked_library "$S/opt/cuda/lib64" curand 10.3.2.106 && make_library_header "$S/opt/cuda/include" curand 10.3.2.106
    make_linked_library "$S/opt/cuda/lib64" nvJitLink 12.9.86
    is "$(listed "$S/opt/cuda" '.components | "\(.cufft.status) \(.curand.status) \(.nvjitlink.status)"')" 'mismatch mismatch library-only'
    contains "$(cuenv show 12.6)" 'cuRAND: from CUDA 12.1, in a toolkit of 12.6'
    contains "$(cuenv list)" mismatch
}

@test "a changed file is never answered from the cache" {
    make_toolkit "$S/opt/cuda" 12.6
    sleep 3.1
    is "$(listed "$S/opt/cuda" .components.nvcc.library)" 12.6.1
    compgen -G "$HOME/.cache/cuenv/facts-1/*"
    touch -r "$S/opt/cuda/bin/nvcc" stamp && make_program "$S/opt/cuda/bin/nvcc" 12.6.2 && touch -r stamp "$S/opt/cuda/bin/nvcc"
    is "$(listed "$S/opt/cuda" .components.nvcc.library)" 12.6.2
}

@test "dangling links, loops, FIFOs and damaged libraries give marked entries" {
    mkdir -p "$S/usr/local" && cd "$S/usr/local"
    ln -s nowhere cuda-dangling && ln -s cuda-loop cuda-loop && mkfifo cuda-fifo
    for name in good empty cut pipes; do make_toolkit cuda-$name 12.6; done
    : >cuda-empty/lib64/libcudart.so.12.6.1
    truncate -s 3000 cuda-cut/lib64/libcudart.so.12.6.1
    for file in bin/nvcc lib64/libcudart.so.12.6.1 include/cuda_runtime_api.h version.json; do rm -f cuda-pipes/$file && mkfifo cuda-pipes/$file; done
    run -0 timeout 10 cuenv list
    problems() { listed "$PWD/cuda-$1" '.problems | join(" ")'; }
    contains "$(problems dangling)" 'dangling link'
    contains "$(problems loop)" 'symbolic links'
    contains "$(problems empty)" 'is empty'
    contains "$(problems cut)" 'is truncated'
    contains "$(problems pipes)" 'not a regular file'
    is "$(problems good)" ''
    run -0 timeout 10 cuenv compare
    run -2 cuenv --select "$PWD/cuda-loop"
}

@test "a folder that cannot be read gives a marked entry" {
    make_toolkit "$S/opt/cuda" 12.6 && chmod 0 "$S/opt/cuda"
    as_user=()
    ((EUID)) || as_user=(setpriv --bounding-set=-all --inh-caps=-all)
    run -0 "${as_user[@]}" cuenv list --json
    chmod 755 "$S/opt/cuda"
    contains "$output" 'Permission denied'
}

@test "the driver and the GPU decide what runs" {
    for release in 11.4 12.2 12.6 13.0; do make_toolkit "$S/usr/local/cuda-$release" $release; done
    runs() { cuenv list --json | jq -r '[.toolkits[].runs | tostring] | join(" ")'; }
    is "$(runs)" 'null null null null'
    make_driver 535.104.05 0x2330
    is "$(runs)" 'no limited yes limited'
    is "$(cuenv list --json | jq -c '.driver | [.kind, .version, .cuda, .gpus[0].name, .gpus[0].sm]')" '["native","535.104.05","12.2","Test GPU",90]'
}

@test "WSL2, container, compat and stub drivers are told apart" {
    kind() { cuenv list --json | jq -r '.driver | "\(.kind) \(.version)"'; }
    make_library "$S/usr/lib/wsl/lib/libcuda.so.1" libcuda.so.1
    is "$(kind)" 'wsl2 null'
    make_driver 535.104.05 0x2330 && touch "$S/.dockerenv"
    is "$(kind)" 'container 535.104.05'
    make_library compat/libcuda.so.570.86.10 libcuda.so.1 && ln -s libcuda.so.570.86.10 compat/libcuda.so.1
    is "$(LD_LIBRARY_PATH=$PWD/compat kind)" 'compat 570.86.10'
    make_library stubs/libcuda.so.1 libcuda.so.1
    is "$(LD_LIBRARY_PATH=$PWD/stubs kind)" 'stub null'
}

@test "compare marks the rows that differ" {
    make_toolkit "$S/usr/local/cuda-a" 12.6 && make_toolkit "$S/usr/local/cuda-b" 12.4
    is "$(cuenv compare --differences --json | jq -r '[.rows[].name] | join(" ")')" 'nvcc ptxas cudart clang_max'
    contains "$(cuenv compare 12.4 12.6)" '  least driver'
    contains "$(cuenv compare 12.4 12.6)" '≠ cudart'
}

@test "the table of GPUs is made from the chips that pci.ids names" {
    printf '%b\n' '#\tVersion: 1.2' '10de  NVIDIA' '\t174d  GM108M [MX130]' '\t\t1043 1234  a card' '\t174e  GM108M' '\t179c  GM107' \
        '\t228b  GA104 High Definition Audio Controller' '\t2e12  GB20B [GB10]' '\tff00  GZ100' '10df  Other' '\t2330  GH100' >pci.ids
    run -0 --separate-stderr "$TESTS/../core/facts/make-gpus" pci.ids
    is "$(tail -n +3 <<<"$output" | cut -f 1-3 | xargs)" '0x174d 0x174e 50 0x179c 0x179c 50 0x2e12 0x2e12 121'
    # shellcheck disable=SC2154
    is "$stderr" 'no architecture for ff00, GZ100'
}

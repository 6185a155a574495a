# shellcheck shell=dash disable=SC2154
for _entry in $_is; do
    case $1=$_entry in
    "$1=" | */cuenv/roots/*) continue ;;
    CPATH=*) [ ! -e "$_entry/cuda_runtime_api.h" ] || continue ;;
    *-packages/nvidia/*) ;;
    LD_*/stubs | LD_*/stubs/*) continue ;;
    LD_*) for _name in cudart.so cudart.so.13 cudart.so.12 cudart.so.11.0 nvJitLink.so.13 nvJitLink.so.12 cublas.so; do
        [ -e "$_entry/lib$_name" ] || continue
        # A folder that only bundles some of CUDA can stay behind the toolkit, but not near wheels.
        for _now in conda-meta ../../targets bin/nvcc include/cuda_runtime_api.h version.json; do
            if [ -z "$2" ] || [ -e "$_entry/../$_now" ]; then continue 3; fi
        done
    done ;;
    esac
    _kept=${_kept:+$_kept:}$_entry
done

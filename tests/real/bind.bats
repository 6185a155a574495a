#!/usr/bin/env bats
# Bindings with real wheels, with this machine's own CUDA in sight.
# shellcheck disable=SC2016,SC2030,SC2031
load ../support/common

wheels() { HOME=$REAL_HOME "$TESTS/real/wheels" "$1"; }

setup() {
    isolate
    use_real_toolkits
    unset CUENV_SYSROOT
    export PATH=$PATH:/usr/local/cuda/bin:/usr/local/bin PYTHONPYCACHEPREFIX=$BATS_FILE_TMPDIR/bytecode
    TORCH=$(wheels torch) PYTHON=$PWD/.venv/bin/python
}

# VENV [NAME...]: links its packages, or those named, into ./.venv, so that binding leaves VENV alone.
borrow() {
    [[ -e .venv ]] || /usr/bin/python3 -m venv --without-pip .venv
    local from site
    from=$(echo "$1"/lib/python3*/site-packages) site=$(echo .venv/lib/python3*/site-packages)
    (cd "$from" && for name in ${2:-*}; do [[ $name == __pycache__ ]] || ln -sfn "$from/$name" "$OLDPWD/$site/$name"; done)
}

# STATEMENT: runs it, and prints the CUDA libraries that are loaded then.
loaded_after() {
    "$PYTHON" -c "$1"'
paths = {line.split()[-1] for line in open("/proc/self/maps")}
print(*sorted(path for path in paths if "/libcu" in path or "/libnv" in path or "/libnccl" in path), sep="\n")'
}

SESSION='import onnxruntime, onnxruntime.datasets
onnxruntime.InferenceSession(onnxruntime.datasets.get_example("sigmoid.onnx"), providers=["CUDAExecutionProvider"])'
# CTranslate2 makes this call at its first product on a GPU.
OPEN_CUBLAS='import ctranslate2, _ctypes; _ctypes.dlopen("libcublas.so.12")'

@test "ctranslate2 and onnxruntime, installed after binding, get a toolkit's libraries and none of the system's" {
    /usr/bin/python3 -m venv --without-pip .venv
    cuenv bind "$TORCH"
    borrow "$(HOME=$REAL_HOME "$TESTS/real/bare-wheels")"
    for statement in "$OPEN_CUBLAS" "$SESSION"; do
        run -0 loaded_after "$statement"
        contains "$output" "$TORCH/lib/python3.11/site-packages/nvidia/cublas/lib/libcublas.so.12"
        lacks "$output" /usr/local
        lacks "$output" 'cannot open shared'
    done
    cuenv bind none
    run -1 loaded_after "$OPEN_CUBLAS"
    run -0 loaded_after "$SESSION"
    contains "$output" 'cannot open shared'
}

@test "cuenv fix binds onnxruntime to wheels that it does not look in" {
    borrow "$(HOME=$REAL_HOME "$TESTS/real/bare-wheels")"
    borrow "$TORCH" 'nvidia*'
    run -1 cuenv packages
    run cuenv fix --yes --json
    contains "$output" '"kind": "bind"'
    run -0 loaded_after "$SESSION"
    lacks "$output" 'cannot open shared'
    lacks "$output" "$REAL/old"
    is "$(cuenv packages --json | jq -c '[.packages[].verdict] | unique')" '["works"]'
}

@test "CuPy and numba-cuda without NVIDIA's wheels compile with the bound toolkit" {
    borrow "$(real_tool cupy)"
    cuenv bind "$(wheels cupy)"
    is "$("$PYTHON" -c 'from cupy_backends.cuda.libs import nvrtc; print(nvrtc.getVersion()[0])')" 12
    cuenv bind 12.6
    contains "$("$PYTHON" -c 'from numba import cuda, float32
def kernel(x): x[0] = 1
print(cuda.compile_ptx(kernel, (float32[:],), cc=(8, 0))[0])')" 'release 12.6'
}

@test "torch and JAX load the same files as before, and torch without its wheels takes the toolkit's" {
    for package in jax torch; do
        statement="import $package"
        [[ $package == torch ]] || statement='import jax_plugins.xla_cuda12 as plugin; plugin._load_nvidia_libraries()'
        rm -rf .venv && borrow "$(wheels $package)"
        before=$(loaded_after "$statement")
        contains "$before" libcublas.so.12
        cuenv bind 12.1
        is "$(loaded_after "$statement")" "$before"
    done
    site=$(echo .venv/lib/python3*/site-packages)
    rm "$site"/nvidia* "$site/torch"
    cp -Rs "$TORCH"/lib/python3*/site-packages/torch "$site"
    run -1 "$PYTHON" -c 'import torch'
    cuenv bind "$TORCH"
    is "$(loaded_after 'import torch')" "$before"
}

@test "a torch extension is built with the bound toolkit, from an empty environment" {
    borrow "$TORCH"
    cuenv bind 12.6
    cat >release.cu <<'CUDA'
#include <cuda_runtime.h>
__global__ void kernel() {}
extern "C" int release() { return __CUDACC_VER_MAJOR__ * 100000 + __CUDACC_VER_MINOR__ * 10000 + CUDART_VERSION % 1000; }
CUDA
    cat >setup.py <<'PYTHON'
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="release", ext_modules=[CUDAExtension("release", ["release.cu"], extra_compile_args={"cxx": [], "nvcc": ["-arch=sm_80"]})],
      cmdclass={"build_ext": BuildExtension.with_options(use_ninja=False, no_python_abi_suffix=True)})
PYTHON
    env -i PYTHONPYCACHEPREFIX="$PYTHONPYCACHEPREFIX" "$PYTHON" setup.py --quiet build_ext --inplace
    is "$("$PYTHON" -c 'import torch, ctypes; print(ctypes.CDLL("./release.so").release())')" 1260060
}

@test "it survives uv sync, and holds under uv run and in a Jupyter kernel" {
    printf '[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.8"\n' >pyproject.toml
    export UV_OFFLINE=1 UV_PYTHON=/usr/bin/python3
    "$TORCH/bin/uv" sync --quiet
    cuenv bind 12.6
    "$TORCH/bin/uv" sync --quiet --exact --reinstall
    contains "$("$TORCH/bin/uv" run --quiet python -c 'import os; os.system("nvcc --version")')" 'release 12.6'

    borrow "$TORCH"
    "$PYTHON" -m ipykernel install --user --name bound
    run -0 "$TORCH/bin/python" -c 'from jupyter_client import KernelManager
manager = KernelManager(kernel_name="bound", transport="ipc")
manager.start_kernel()
try:
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready(60)
    client.execute_interactive("import subprocess; print(subprocess.getoutput(\"nvcc --version\"))", timeout=60)
finally:
    manager.shutdown_kernel(now=True)'
    contains "$output" 'release 12.6'
}

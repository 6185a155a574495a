#!/usr/bin/env bats
# Real wheels under a switch to an older toolkit, with this machine's own CUDA in sight.
# shellcheck disable=SC2016,SC2030,SC2031
load ../support/common

wheels() { HOME=$REAL_HOME "$TESTS/real/wheels" "$1"; }

setup() {
    isolate
    use_real_toolkits
    unset CUENV_SYSROOT
    export PATH=$PATH:/usr/local/cuda/bin:/usr/local/bin PYTHONPYCACHEPREFIX=$BATS_FILE_TMPDIR/bytecode
    cuenv --select "$OLD" >/dev/null 2>&1
    cat >mapped.py <<'PYTHON'
def print_cuda_libraries() -> None:
    paths = {line.split()[-1] for line in open("/proc/self/maps")}
    print(*sorted(path for path in paths if "/libcu" in path or "/libnv" in path), sep="\n")
PYTHON
}

# SHELL COMMAND: runs the command after that shell has sourced the selection.
switched() {
    case $1 in
    fish) fish --no-config -c "source ${SCRIPT%.sh}.fish && $2" ;;
    tcsh) tcsh -fc "source ${SCRIPT%.sh}.csh && $2" ;;
    *) "$1" -c ". $SCRIPT && $2" ;;
    esac
}

# COMMAND: it prints the same in each shell, and under exec, as it does with no switch. Sets `plain` to that.
is_unmoved() {
    plain=$($1)
    for shell in dash bash zsh fish tcsh; do
        is "$shell $(switched $shell "$1")" "$shell $plain"
    done
    is "$(cuenv exec "$OLD" -- sh -c "$1")" "$plain"
}

use_torch() {
    VENV=$(wheels torch)
    printf 'import torch, mapped\nprint(torch.__version__)\nmapped.print_cuda_libraries()\n' >train.py
    echo "$VENV/bin/python train.py" >train.sh
}

@test "torch 2.5.1 loads its own libraries under 12.1, from a script in five shells and under exec" {
    use_torch
    is_unmoved 'bash train.sh'
    contains "$plain" "$VENV/lib/python3.11/site-packages/nvidia/nvjitlink/lib/libnvJitLink.so.12"
    is "$(cuenv exec "$OLD" -- "$VENV/bin/python" train.py)" "$plain"
}

@test "the same torch does break where library_path is always, so these tests can fail" {
    use_torch
    cuenv set library_path always
    run -1 cuenv exec "$OLD" -- bash train.sh
    contains "$output" __nvJitLinkComplete_12_4
}

@test "torch imports under 12.1 by uv run, a pyenv-style shim and a Jupyter kernel" {
    use_torch
    plain=$(bash train.sh)
    is "$(switched bash "$VENV/bin/uv run --offline --no-project --python $VENV/bin/python train.py")" "$plain"
    mkdir shims && printf '#!/usr/bin/env bash\nexec "%s/bin/${0##*/}" "$@"\n' "$VENV" >shims/python && chmod +x shims/python
    is "$(PATH=$PWD/shims:$PATH switched zsh 'python train.py')" "$plain"
    cat >notebook.py <<'PYTHON'
from jupyter_client.manager import KernelManager

manager = KernelManager(transport="ipc")
manager.start_kernel()
client = manager.client()
try:
    client.wait_for_ready(timeout=120)
    client.execute_interactive(open("train.py").read(), timeout=300)
finally:
    manager.shutdown_kernel(now=True)
PYTHON
    is "$(switched bash "$VENV/bin/python notebook.py")" "$plain"
}

@test "JAX keeps its own libraries, ptxas and libdevice" {
    VENV=$(wheels jax)
    cat >model.py <<'PYTHON'
import jax_plugins.xla_cuda12 as plugin, mapped
from jax._src import lib

# What the plugin does first on a machine with a GPU.
plugin._load_nvidia_libraries()
print("ptxas and libdevice:", lib.cuda_path)
mapped.print_cuda_libraries()
PYTHON
    is_unmoved "$VENV/bin/python model.py"
    contains "$plain" "ptxas and libdevice: $VENV/lib/python3.11/site-packages/nvidia/cuda_nvcc"
    contains "$plain" site-packages/nvidia/cusparse/lib/libcusparse.so.12
    contains "$plain" site-packages/nvidia/nvjitlink/lib/libnvJitLink.so.12
}

@test "CuPy keeps its own libraries and headers" {
    VENV=$(wheels cupy)
    cat >arrays.py <<'PYTHON'
import cupy, mapped
from cuda.pathfinder import find_nvidia_header_directory
from cupy.cuda import cufft
from cupy_backends.cuda.libs import cublas, curand, cusolver, cusparse, nvrtc

print("NVRTC", nvrtc.getVersion(), "root", cupy.cuda.get_cuda_path(), "headers", find_nvidia_header_directory("cudart"))
mapped.print_cuda_libraries()
PYTHON
    is_unmoved "$VENV/bin/python arrays.py"
    contains "$plain" site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12
    contains "$plain" site-packages/nvidia/cusparse/lib/libcusparse.so.12
}

@test "of real folders, a toolkit's own come off the lists, and those with other software stay" {
    target=$(echo "$NEW"/targets/*-linux)
    export LD_LIBRARY_PATH=$target/lib:/usr/lib:/usr/local/lib LIBRARY_PATH=$target/lib/stubs CPATH=$target/include:/usr/include
    for shell in dash bash zsh fish tcsh; do
        run -0 --separate-stderr switched $shell '/usr/bin/printenv LD_LIBRARY_PATH CPATH'
        is "$output" $'/usr/lib:/usr/local/lib\n/usr/include'
        # shellcheck disable=SC2154
        contains "$stderr" "took $target/lib/stubs off LIBRARY_PATH"
    done
    is "$(cuenv exec "$NEW" -- printenv LD_LIBRARY_PATH CPATH 2>&1)" "$LD_LIBRARY_PATH"$'\n'"$CPATH"
}

@test "exec gives a real program without a run path its toolkit's cuRAND, and not the system's of that name" {
    cat >r.c <<'SOURCE'
int curandGetVersion(int *); int printf(const char *, ...);
int main(void) { int version; return curandGetVersion(&version) || printf("%d\n", version) < 0; }
SOURCE
    cc r.c -o unguided -L"$OLD/lib" -lcurand
    is "$(cuenv exec "$OLD" -- ./unguided)" 10302
    is "$(cuenv exec "$MID" -- ./unguided)" 10307
}

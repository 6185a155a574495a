"""Builds and imports a PyTorch extension, and prints the release of the nvcc that compiled it."""
import os

from torch.utils import cpp_extension

os.environ["TORCH_CUDA_ARCH_LIST"] = "9.0"
library = cpp_extension.load_inline(
    "probe", "int release();", functions=["release"], no_implicit_headers=False, build_directory=os.getcwd(),
    cuda_sources="__global__ void kernel() {}\nint release() { return __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__; }")
print(library.release())

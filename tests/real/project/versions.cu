/* Prints the releases of the compiler, the headers and the libraries that really met. Needs no GPU. */
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusparse.h>
#include <stdio.h>

#ifdef __CUDACC__
__global__ void kernel(int *value) {
    *value = 1;
}
#endif

int main(void) {
    int fft = 0;
    int sparse = 0;
    cufftGetVersion(&fft);
    cusparseGetProperty(MINOR_VERSION, &sparse);
#ifdef __CUDACC_VER_MAJOR__
    printf("nvcc %d.%d ", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
#endif
    printf("runtime %d cufft %d %d cusparse %d %d\n", CUDART_VERSION, CUFFT_VERSION, fft, CUSPARSE_VER_MINOR, sparse);
    return 0;
}

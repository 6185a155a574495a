/* cuBLAS: the product of two square matrices, checked against sums on the CPU. It goes through cuBLASLt,
   which alone has fp8, with the first operand transposed, as fp8 needs and as a linear layer has it. */
#include "gpu/worker/task.h"

enum {
    LEAST_SIDE = 16,
    BUFFERS_IN_WORKSPACE = 32,
    WINDOW = 8,                /* each value costs the CPU a whole row */
    OPERATIONS_IN_UNIT = 1000, /* the rate is in TFLOP/s */
};

typedef struct {
    CuPrecision input;
    CuPrecision output;
    int compute;
    int least_arch;
} Type;

/* In the order of CU_TYPES. */
static const Type types[] = {
    {CU_PRECISION_SINGLE, CU_PRECISION_SINGLE, CUBLAS_COMPUTE_32F, 0},
    {CU_PRECISION_TF32, CU_PRECISION_TF32, CUBLAS_COMPUTE_32F_FAST_TF32, 80},
    {CU_PRECISION_BF16, CU_PRECISION_BF16, CUBLAS_COMPUTE_32F, 80},
    {CU_PRECISION_FP16, CU_PRECISION_FP16, CUBLAS_COMPUTE_32F, 53},
    {CU_PRECISION_FP8, CU_PRECISION_BF16, CUBLAS_COMPUTE_32F, 89},
};

static const int data_types[CU_PRECISION_COUNT] = {[CU_PRECISION_SINGLE] = CUDA_R_32F,
                                                   [CU_PRECISION_TF32] = CUDA_R_32F,
                                                   [CU_PRECISION_BF16] = CUDA_R_16BF,
                                                   [CU_PRECISION_FP16] = CUDA_R_16F,
                                                   [CU_PRECISION_FP8] = CUDA_R_8F_E4M3};

/* The cuBLAS of CUDA 11.8. */
static const CuVersion first_with_fp8 = {{11, 11}, 2};

typedef struct {
    size_t side;
    CuArray operands; /* one after the other */
    CuArray product;
    void *workspace;
    size_t workspace_bytes;
    void *handle;
    void *operation;
    void *operand_layout;
    void *product_layout;
    void *preference;
    CuAbiHeuristic choice;
    guint checks;
    guint64 digest;
} State;

static bool check_support(const CuTask *task, const Type *type, GError **error) {
    const CuLabel name = cu_case_choice(task->which, CU_KNOB_TYPE);
    if (task->device->arch < type->least_arch)
        return cu_gpu_fail(error, CU_CODE_NOT_SUPPORTED, "%s needs sm_%d or later, and this GPU is sm_%d",
                           name.text, type->least_arch, task->device->arch);
    if (type->input == CU_PRECISION_FP8 &&
        cu_version_compare(cu_library_reported_version(CU_CUBLASLT), first_with_fp8) < 0)
        return cu_gpu_fail(error, CU_CODE_NOT_SUPPORTED, "fp8 needs CUDA 11.8 or later");
    return true;
}

static bool describe_product(State *state, const Type *type, GError **error) {
    const int transposed = CUBLAS_OP_T;
    const size_t side = state->side;
    return CU_CALL(error, cublasLtCreate, &state->handle) &&
           CU_CALL(error, cublasLtMatmulDescCreate, &state->operation, type->compute, CUDA_R_32F) &&
           CU_CALL(error, cublasLtMatmulDescSetAttribute, state->operation, CUBLASLT_MATMUL_DESC_TRANSA,
                   &transposed, sizeof transposed) &&
           CU_CALL(error, cublasLtMatrixLayoutCreate, &state->operand_layout, data_types[type->input], side,
                   side, (gint64)side) &&
           CU_CALL(error, cublasLtMatrixLayoutCreate, &state->product_layout, data_types[type->output], side,
                   side, (gint64)side);
}

static bool choose_algorithm(State *state, GError **error) {
    int found = 0;
    if (!CU_CALL(error, cublasLtMatmulPreferenceCreate, &state->preference) ||
        !CU_CALL(error, cublasLtMatmulPreferenceSetAttribute, state->preference,
                 CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &state->workspace_bytes,
                 sizeof state->workspace_bytes) ||
        !CU_CALL(error, cublasLtMatmulAlgoGetHeuristic, state->handle, state->operation,
                 state->operand_layout, state->operand_layout, state->product_layout, state->product_layout,
                 state->preference, 1, &state->choice, &found))
        return false;
    return found || cu_gpu_fail(error, CU_CODE_NOT_SUPPORTED, "cuBLAS has no such product for this GPU");
}

static bool prepare(CuTask *task, GError **error) {
    State *state = task->state;
    const Type *type = &types[task->which.choice[CU_KNOB_TYPE]];
    if (!check_support(task, type, error))
        return false;
    /* The same for every type: the largest of which four in fp32 fit in a buffer. */
    size_t side = LEAST_SIDE;
    while (4 * (2 * side) * (2 * side) * sizeof(float) <= task->buffer_bytes)
        side *= 2;
    state->side = side;
    state->operands = (CuArray){NULL, 2 * side * side, type->input};
    state->product = (CuArray){NULL, side * side, type->output};
    state->workspace_bytes = task->buffer_bytes / BUFFERS_IN_WORKSPACE;
    task->bytes = (double)(cu_array_bytes(&state->operands) + cu_array_bytes(&state->product));
    task->operations = 2.0 * (double)(side * side * side) / OPERATIONS_IN_UNIT;
    g_snprintf(task->method, sizeof task->method, "%zu x %zu", side, side);
    return cu_task_allocate(task, &state->operands.data, cu_array_bytes(&state->operands), error) &&
           cu_task_allocate(task, &state->product.data, cu_array_bytes(&state->product), error) &&
           cu_task_allocate(task, &state->workspace, state->workspace_bytes, error) &&
           cu_array_randomise(&state->operands, error) && describe_product(state, type, error) &&
           choose_algorithm(state, error);
}

static bool launch(CuTask *task, GError **error) {
    static const float one = 1;
    static const float zero = 0;
    const State *state = task->state;
    const char *left = state->operands.data;
    const char *right = left + cu_array_bytes(&state->operands) / 2;
    return CU_CALL(error, cublasLtMatmul, state->handle, state->operation, &one, left, state->operand_layout,
                   right, state->operand_layout, &zero, state->product.data, state->product_layout,
                   state->product.data, state->product_layout, state->choice.algorithm, state->workspace,
                   state->workspace_bytes, NULL);
}

/* The matrices are stored by columns. */
static double product_at(size_t index, const void *data) {
    const State *state = data;
    const CuPrecision precision = state->operands.precision;
    const size_t left = index % state->side * state->side;
    const size_t right = (state->side + index / state->side) * state->side;
    double sum = 0;
    for (size_t i = 0; i < state->side; i++)
        sum += cu_array_rounded_at(precision, left + i) * cu_array_rounded_at(precision, right + i);
    return sum;
}

/* cuBLAS gives the same bits every time, so a burn-in can notice one wrong bit anywhere. */
static bool compare_with_earlier(State *state, GError **error) {
    const guint64 earlier = state->digest;
    /* A single measurement has nothing to compare with, and is spared the time. */
    if (++state->checks == 1)
        return true;
    if (!cu_array_digest(&state->product, &state->digest, error))
        return false;
    return state->checks == 2 || state->digest == earlier ||
           cu_gpu_fail(error, CU_CODE_WRONG_RESULT,
                       "the product differs from the same product a moment before");
}

static bool verify(CuTask *task, GError **error) {
    State *state = task->state;
    CuResidual residual = {0};
    if (!compare_with_earlier(state, error) || !cu_array_poison(&state->product, error) ||
        !launch(task, error) ||
        !cu_array_compare(&state->product, WINDOW, product_at, state, &residual, error))
        return false;
    g_snprintf(task->check, sizeof task->check, "error %.0e to the CPU", cu_residual_size(residual));
    return cu_residual_check(residual, state->operands.precision, "the product", error);
}

static void release(CuTask *task) {
    State *state = task->state;
    g_clear_pointer(&state->preference, cu_abi.cublasLtMatmulPreferenceDestroy);
    g_clear_pointer(&state->product_layout, cu_abi.cublasLtMatrixLayoutDestroy);
    g_clear_pointer(&state->operand_layout, cu_abi.cublasLtMatrixLayoutDestroy);
    g_clear_pointer(&state->operation, cu_abi.cublasLtMatmulDescDestroy);
    g_clear_pointer(&state->handle, cu_abi.cublasLtDestroy);
}

const CuTaskKind cu_task_gemm = {CU_LIBRARY_BLAS, sizeof(State), prepare, launch, verify, release};

/* cuSPARSE: a sparse matrix times a vector or a thin dense matrix. Every format and algorithm that the
   library offers for it is tried, and the fastest is checked against the CPU. */
#include "gpu/worker/matrix.h"
#include "gpu/worker/task.h"

enum { DENSE_COLUMNS = 16, CHUNK_ROWS = 16 * CU_MATRIX_SLICE, TRIAL_MS = 8 };
typedef enum { FORMAT_CSR, FORMAT_SLICED, FORMAT_COUNT } Format;

typedef struct {
    CuWorkload workload;
    Format format;
    int algorithm;
    const char *name;
} Method;

static const Method methods[] = {
    {CU_WORKLOAD_SPMV, FORMAT_CSR, CUSPARSE_SPMV_CSR_ALG1, "CSR, ALG1"},
    {CU_WORKLOAD_SPMV, FORMAT_CSR, CUSPARSE_SPMV_CSR_ALG2, "CSR, ALG2"},
    {CU_WORKLOAD_SPMV, FORMAT_SLICED, CUSPARSE_SPMV_SELL_ALG1, "sliced ELL"},
    {CU_WORKLOAD_SPMM, FORMAT_CSR, CUSPARSE_SPMM_CSR_ALG1, "CSR, ALG1"},
    {CU_WORKLOAD_SPMM, FORMAT_CSR, CUSPARSE_SPMM_CSR_ALG2, "CSR, ALG2"},
    {CU_WORKLOAD_SPMM, FORMAT_CSR, CUSPARSE_SPMM_CSR_ALG3, "CSR, ALG3"},
};

/* A method made ready. Each has a descriptor of its own, which preprocessing ties to its workspace. */
typedef struct {
    const Method *method;
    void *descriptor;
    void *workspace;
} Plan;

typedef struct {
    CuMatrix matrix;
    gint32 entries;
    size_t width; /* of the dense operands: 1 for a vector */
    int type;
    const void *one;
    void *offsets[FORMAT_COUNT];
    void *columns[FORMAT_COUNT]; /* NULL for a format that is not used */
    CuArray values;              /* random, so the formats share them, each in its own order */
    CuArray dense[2];            /* the input and the output */
    void *operands[2];           /* their descriptors */
    void *handle;
    Plan plans[G_N_ELEMENTS(methods)];
    const Plan *plan;
} State;

static const double zero; /* in either precision */

#define PRODUCT(state)                                                                                       \
    (state)->one, (state)->plan->descriptor, (state)->operands[0], &zero, (state)->operands[1],              \
        (state)->type, (state)->plan->method->algorithm
#define SPMV(state) (state)->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, PRODUCT(state)
#define SPMM(state)                                                                                          \
    (state)->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, PRODUCT(state)

static bool is_vector(const State *state) {
    return state->width == 1;
}

/* Where a format keeps entry INDEX of a row. Only the stencil is sliced, so no slice is padded. */
static size_t position(const CuMatrix *matrix, Format format, guint32 row, guint32 index) {
    const guint32 lane = row % CU_MATRIX_SLICE;
    if (format == FORMAT_CSR)
        return (size_t)matrix->offsets[row] + index;
    return (size_t)matrix->offsets[row - lane] + (size_t)index * CU_MATRIX_SLICE + lane;
}

static bool send_indices(void *target, size_t first, const gint32 *indices, size_t count, GError **error) {
    return CU_CALL(error, cudaMemcpy, (gint32 *)target + first, indices, count * sizeof *indices,
                   cudaMemcpyHostToDevice);
}

/* From CSR's order to that of slices, for rows of one LENGTH. It writes in order, which the cache likes best.
 */
static void slice_columns(const gint32 *plain, size_t count, size_t length, gint32 *sliced) {
    for (const gint32 *slice = plain; slice < plain + count; slice += length * CU_MATRIX_SLICE)
        for (size_t index = 0; index < length; index++)
            for (size_t lane = 0; lane < CU_MATRIX_SLICE; lane++)
                *sliced++ = slice[lane * length + index];
}

/* The columns of rows FIRST to END, in each format. SCRATCH has room for both. */
static bool send_chunk(const State *state, guint32 first, guint32 end, GArray *scratch, GError **error) {
    const CuMatrix *matrix = &state->matrix;
    const size_t base = (size_t)matrix->offsets[first];
    const size_t count = (size_t)matrix->offsets[end] - base;
    gint32 *plain = (gint32 *)(void *)g_array_set_size(scratch, (guint)(2 * count))->data;
    gint32 *sliced = state->columns[FORMAT_SLICED] ? plain + count : NULL;
    for (guint32 row = first; row < end; row++)
        cu_matrix_row(matrix, row, plain + ((size_t)matrix->offsets[row] - base));
    if (sliced)
        slice_columns(plain, count, count / (end - first), sliced);
    return send_indices(state->columns[FORMAT_CSR], base, plain, count, error) &&
           (!sliced || send_indices(state->columns[FORMAT_SLICED], base, sliced, count, error));
}

static bool add_format(CuTask *task, Format format, GError **error) {
    State *state = task->state;
    const size_t step = format == FORMAT_CSR ? 1 : CU_MATRIX_SLICE;
    const size_t count = state->matrix.rows / step + 1;
    g_autofree gint32 *offsets = g_new(gint32, count);
    for (size_t i = 0; i < count; i++)
        offsets[i] = state->matrix.offsets[i * step];
    return cu_task_allocate(task, &state->columns[format], (size_t)state->entries * sizeof(gint32), error) &&
           cu_task_allocate(task, &state->offsets[format], count * sizeof(gint32), error) &&
           send_indices(state->offsets[format], 0, offsets, count, error);
}

static bool send_matrix(CuTask *task, GError **error) {
    State *state = task->state;
    /* Slices would pad the irregular matrix to many times its size. */
    const bool slices =
        cu_abi.cusparseCreateSlicedEll && is_vector(state) && state->matrix.kind == CU_MATRIX_STENCIL;
    if (!add_format(task, FORMAT_CSR, error) || (slices && !add_format(task, FORMAT_SLICED, error)))
        return false;
    g_autoptr(GArray) scratch = g_array_new(FALSE, FALSE, sizeof(gint32));
    for (guint32 row = 0; row < state->matrix.rows; row += CHUNK_ROWS)
        if (!send_chunk(state, row, MIN(row + CHUNK_ROWS, state->matrix.rows), scratch, error))
            return false;
    return cu_task_array(task, &state->values, (size_t)state->entries, error) &&
           cu_array_randomise(&state->values, error);
}

static bool make_operand(CuTask *task, int index, GError **error) {
    State *state = task->state;
    const gint64 rows = state->matrix.rows;
    CuArray *array = &state->dense[index];
    if (!cu_task_array(task, array, (size_t)rows * state->width, error) || !cu_array_randomise(array, error))
        return false;
    if (is_vector(state))
        return CU_CALL(error, cusparseCreateDnVec, &state->operands[index], rows, array->data, state->type);
    return CU_CALL(error, cusparseCreateDnMat, &state->operands[index], rows, DENSE_COLUMNS, DENSE_COLUMNS,
                   array->data, state->type, CUSPARSE_ORDER_ROW);
}

static bool describe_matrix(const State *state, Plan *plan, GError **error) {
    const gint64 rows = state->matrix.rows;
    const Format format = plan->method->format;
    if (format == FORMAT_CSR)
        return CU_CALL(error, cusparseCreateCsr, &plan->descriptor, rows, rows, state->entries,
                       state->offsets[format], state->columns[format], state->values.data, CUSPARSE_INDEX_32I,
                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, state->type);
    return CU_CALL(error, cusparseCreateSlicedEll, &plan->descriptor, rows, rows, state->entries,
                   state->entries, CU_MATRIX_SLICE, state->offsets[format], state->columns[format],
                   state->values.data, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                   state->type);
}

static bool ask_workspace_bytes(const State *state, size_t *bytes, GError **error) {
    if (is_vector(state))
        return CU_CALL(error, cusparseSpMV_bufferSize, SPMV(state), bytes);
    return CU_CALL(error, cusparseSpMM_bufferSize, SPMM(state), bytes);
}

static bool adopt_plan(CuTask *task, Plan *plan, GError **error) {
    State *state = task->state;
    size_t bytes = 0;
    state->plan = plan;
    if (!describe_matrix(state, plan, error) || !ask_workspace_bytes(state, &bytes, error) ||
        !cu_task_allocate(task, &plan->workspace, bytes, error))
        return false;
    /* Preprocessing is optional, and a method that has none may say so with a status. */
    if (is_vector(state) && cu_abi.cusparseSpMV_preprocess)
        cu_abi.cusparseSpMV_preprocess(SPMV(state), plan->workspace);
    if (!is_vector(state) && cu_abi.cusparseSpMM_preprocess)
        cu_abi.cusparseSpMM_preprocess(SPMM(state), plan->workspace);
    return true;
}

/* A method that the library refuses is passed over. If it refuses all, the first refusal is the fault. */
static bool choose_plan(CuTask *task, GError **error) {
    State *state = task->state;
    g_autoptr(GError) refusal = NULL;
    const Plan *best = NULL;
    double best_rate = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (methods[i].workload != task->which.choice[CU_KNOB_WORKLOAD] || !state->columns[methods[i].format])
            continue;
        GError **problem = refusal ? NULL : &refusal;
        CuFigure figure;
        state->plans[i].method = &methods[i];
        if (adopt_plan(task, &state->plans[i], problem) && cu_task_calibrate(task, problem) &&
            cu_task_measure(task, TRIAL_MS, &figure, problem) && figure.median > best_rate) {
            best = &state->plans[i];
            best_rate = figure.median;
        }
    }
    state->plan = best;
    if (best)
        g_snprintf(task->method, sizeof task->method, "%s", best->method->name);
    else
        g_propagate_error(error, g_steal_pointer(&refusal));
    return best != NULL;
}

static bool prepare(CuTask *task, GError **error) {
    static const float one_single = 1;
    static const double one_double = 1;
    State *state = task->state;
    const bool is_double = task->precision == CU_PRECISION_DOUBLE;
    state->width = task->which.choice[CU_KNOB_WORKLOAD] == CU_WORKLOAD_SPMV ? 1 : DENSE_COLUMNS;
    state->type = is_double ? CUDA_R_64F : CUDA_R_32F;
    state->one = is_double ? (const void *)&one_double : (const void *)&one_single;
    /* A value and a column for each entry, and each dense number once. Offsets depend on the format. */
    const size_t entry_bytes = cu_precision_bytes(task->precision) + sizeof(gint32);
    const size_t row_bytes = 2 * state->width * cu_precision_bytes(task->precision);
    /* As many bytes a launch as the copy moves, so that starting and ending weigh the same in both. */
    state->matrix =
        cu_matrix_make(task->which.choice[CU_KNOB_MATRIX], 2 * task->buffer_bytes, entry_bytes, row_bytes);
    state->entries = state->matrix.offsets[state->matrix.rows];
    task->bytes = (double)((size_t)state->entries * entry_bytes + state->matrix.rows * row_bytes);
    task->operations = 2.0 * state->entries * (double)state->width;
    /* The others read their dense operand many times over, by as much as the cache lets them. */
    task->bound.passes = is_vector(state) && state->matrix.kind == CU_MATRIX_STENCIL;
    return CU_CALL(error, cusparseCreate, &state->handle) && send_matrix(task, error) &&
           make_operand(task, 0, error) && make_operand(task, 1, error) && choose_plan(task, error);
}

static bool launch(CuTask *task, GError **error) {
    const State *state = task->state;
    if (is_vector(state))
        return CU_CALL(error, cusparseSpMV, SPMV(state), state->plan->workspace);
    return CU_CALL(error, cusparseSpMM, SPMM(state), state->plan->workspace);
}

static double product_at(size_t index, const void *data) {
    const State *state = data;
    const guint32 row = (guint32)(index / state->width);
    gint32 columns[CU_MATRIX_LONGEST_ROW];
    double sum = 0;
    for (guint32 i = cu_matrix_row(&state->matrix, row, columns); i-- > 0;)
        sum += cu_array_random_at(position(&state->matrix, state->plan->method->format, row, i)) *
               cu_array_random_at((size_t)columns[i] * state->width + index % state->width);
    return sum;
}

static bool verify(CuTask *task, GError **error) {
    const State *state = task->state;
    CuResidual residual = {0};
    if (!cu_array_poison(&state->dense[1], error) || !launch(task, error) ||
        !cu_array_compare(&state->dense[1], CU_USUAL_WINDOW, product_at, state, &residual, error))
        return false;
    g_snprintf(task->check, sizeof task->check, "error %.0e to the CPU", cu_residual_size(residual));
    return cu_residual_check(residual, task->precision, "the product", error);
}

static void release(CuTask *task) {
    State *state = task->state;
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        if (state->plans[i].descriptor)
            cu_abi.cusparseDestroySpMat(state->plans[i].descriptor);
    int (*destroy)(void *) = is_vector(state) ? cu_abi.cusparseDestroyDnVec : cu_abi.cusparseDestroyDnMat;
    for (size_t i = 0; i < G_N_ELEMENTS(state->operands); i++)
        if (state->operands[i])
            destroy(state->operands[i]);
    if (state->handle)
        cu_abi.cusparseDestroy(state->handle);
    cu_matrix_clear(&state->matrix);
}

const CuTaskKind cu_task_sparse = {CU_LIBRARY_SPARSE, sizeof(State), prepare, launch, verify, release};

#include "gpu/workload.h"

#include <string.h>

#define BIT(index) (1U << (index))
#define SIZES                                                                                                \
    "256|512|1024|2048|4096|8192|16384|32768|65536|131072|262144|524288|1048576|1024x1024|128x128x128"

static const struct {
    const char *name;
    const char *choices;
    const char *usual;
} knobs[CU_KNOB_COUNT] = {
    [CU_KNOB_WORKLOAD] = {"workload", CU_WORKLOADS, "rand,fft,spmv"},
    [CU_KNOB_TRANSFORM] = {"transform", CU_TRANSFORMS, "c2c"},
    [CU_KNOB_SIZE] = {"size", SIZES, "4096"},
    [CU_KNOB_DISTRIBUTION] = {"distribution", CU_DISTRIBUTIONS, "uniform"},
    [CU_KNOB_GENERATOR] = {"generator", CU_GENERATORS, "philox"},
    [CU_KNOB_MATRIX] = {"matrix", CU_MATRICES, "stencil"},
    [CU_KNOB_PRECISION] = {"precision", CU_PRECISIONS, "single"},
    [CU_KNOB_TYPE] = {"type", CU_TYPES, "all"},
    [CU_KNOB_DIRECTION] = {"direction", CU_DIRECTIONS, "all"},
};

#define KNOBS(first, second) (BIT(CU_KNOB_WORKLOAD) | BIT(CU_KNOB_PRECISION) | BIT(first) | BIT(second))
#define FLOPS "GFLOP/s", "gflop_per_s"

static const CuWorkloadFacts workloads[] = {
    [CU_WORKLOAD_RAND] = {CU_CURAND, CU_CEILING_FILL, "Gsample/s", "gsample_per_s",
                          KNOBS(CU_KNOB_DISTRIBUTION, CU_KNOB_GENERATOR)},
    [CU_WORKLOAD_FFT] = {CU_CUFFT, CU_CEILING_COPY, FLOPS, KNOBS(CU_KNOB_TRANSFORM, CU_KNOB_SIZE)},
    [CU_WORKLOAD_SPMV] = {CU_CUSPARSE, CU_CEILING_COPY, FLOPS, KNOBS(CU_KNOB_MATRIX, CU_KNOB_MATRIX)},
    [CU_WORKLOAD_SPMM] = {CU_CUSPARSE, CU_CEILING_COPY, FLOPS, KNOBS(CU_KNOB_MATRIX, CU_KNOB_MATRIX)},
    [CU_WORKLOAD_GEMM] = {CU_CUBLASLT, CU_CEILING_NONE, "TFLOP/s", "tflop_per_s",
                          BIT(CU_KNOB_WORKLOAD) | BIT(CU_KNOB_TYPE)},
    [CU_WORKLOAD_TRANSFER] = {CU_CUDART, CU_CEILING_NONE, NULL, NULL,
                              BIT(CU_KNOB_WORKLOAD) | BIT(CU_KNOB_DIRECTION)},
};

const char *cu_knob_name(CuKnob knob) {
    return knobs[knob].name;
}

guint cu_knob_count(CuKnob knob) {
    guint count = 1;
    for (const char *at = knobs[knob].choices; *at; at++)
        count += *at == '|';
    return count;
}

CuLabel cu_knob_choice(CuKnob knob, guint choice) {
    const char *at = knobs[knob].choices;
    for (; choice && *at; at++)
        choice -= *at == '|';
    CuLabel label;
    g_strlcpy(label.text, at, strcspn(at, "|") + 1);
    return label;
}

static int find_choice(CuKnob knob, const char *name) {
    for (guint choice = 0; name && choice < cu_knob_count(knob); choice++)
        if (g_ascii_strcasecmp(cu_knob_choice(knob, choice).text, name) == 0)
            return (int)choice;
    return -1;
}

const char *cu_ceiling_name(CuCeiling ceiling) {
    static const char *const names[] = {"copy", "fill", [CU_CEILING_NONE] = NULL};
    return names[ceiling];
}

bool cu_case_is(CuCase which, CuWorkload workload) {
    return which.choice[CU_KNOB_WORKLOAD] == workload;
}

const CuWorkloadFacts *cu_case_facts(CuCase which) {
    return &workloads[which.choice[CU_KNOB_WORKLOAD]];
}

static bool has_knob(CuCase which, CuKnob knob) {
    return cu_case_facts(which)->knobs & BIT(knob);
}

CuLabel cu_case_choice(CuCase which, CuKnob knob) {
    return has_knob(which, knob) ? cu_knob_choice(knob, which.choice[knob]) : (CuLabel){""};
}

CuLabel cu_case_name(CuCase which) {
    CuLabel name = {""};
    for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++) {
        g_strlcat(name.text, *name.text && has_knob(which, knob) ? " " : "", sizeof name.text);
        g_strlcat(name.text, cu_case_choice(which, knob).text, sizeof name.text);
    }
    return name;
}

bool cu_case_parse(const char *name, CuCase *which) {
    g_auto(GStrv) words = g_strsplit(name ? name : "", " ", -1);
    char **word = words;
    *which = (CuCase){0};
    for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++) {
        const int choice = has_knob(*which, knob) ? find_choice(knob, *word++) : 0;
        if (choice < 0)
            return false;
        which->choice[knob] = (guint8)choice;
    }
    return !*word;
}

CuCaseSet cu_case_set_default(void) {
    CuCaseSet case_set;
    for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++)
        cu_case_set_parse(&case_set, knob, knobs[knob].usual, NULL);
    return case_set;
}

CuCaseSet cu_case_set_of_check(void) {
    CuCaseSet case_set = cu_case_set_default();
    case_set.chosen[CU_KNOB_WORKLOAD] |= BIT(CU_WORKLOAD_GEMM) | BIT(CU_WORKLOAD_TRANSFER);
    return case_set;
}

bool cu_case_set_parse(CuCaseSet *case_set, CuKnob knob, const char *names, GError **error) {
    g_auto(GStrv) words = g_strsplit(*names ? names : ",", ",", -1);
    case_set->chosen[knob] = 0;
    for (char **word = words; *word; word++) {
        const int choice = find_choice(knob, *word);
        if (choice < 0 && !g_str_equal(*word, "all"))
            return cu_fail(error, "--%s takes all, or some of %s with commas between, and not '%s'",
                           knobs[knob].name, knobs[knob].choices, *word);
        case_set->chosen[knob] |= choice < 0 ? BIT(cu_knob_count(knob)) - 1 : BIT(choice);
    }
    return true;
}

void cu_case_set_turn(CuCaseSet *case_set, CuKnob knob, int steps) {
    const int count = (int)cu_knob_count(knob);
    case_set->chosen[knob] = BIT((g_bit_nth_lsf(case_set->chosen[knob], -1) + steps % count + count) % count);
}

static void add_cases(GArray *cases, const CuCaseSet *case_set, CuCase which, CuKnob knob) {
    if (knob == CU_KNOB_COUNT) {
        g_array_append_val(cases, which);
        return;
    }
    const guint32 chosen = has_knob(which, knob) ? case_set->chosen[knob] : BIT(0);
    for (int choice = -1; (choice = g_bit_nth_lsf(chosen, choice)) >= 0;) {
        which.choice[knob] = (guint8)choice;
        add_cases(cases, case_set, which, knob + 1);
    }
}

GArray *cu_case_set_cases(const CuCaseSet *case_set) {
    GArray *cases = g_array_new(FALSE, FALSE, sizeof(CuCase));
    add_cases(cases, case_set, (CuCase){0}, CU_KNOB_WORKLOAD);
    return cases;
}

bool cu_case_set_has_knob(const CuCaseSet *case_set, CuKnob knob) {
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        if (case_set->chosen[CU_KNOB_WORKLOAD] & BIT(i) && workloads[i].knobs & BIT(knob))
            return true;
    return false;
}

bool cu_case_set_fits_live(const CuCaseSet *case_set) {
    g_autoptr(GArray) cases = cu_case_set_cases(case_set);
    guint counts[CU_COMPONENT_COUNT] = {0};
    for (guint i = 0; i < cases->len; i++) {
        const CuWorkloadFacts *workload = cu_case_facts(g_array_index(cases, CuCase, i));
        if (workload->ceiling != CU_CEILING_NONE && ++counts[workload->library] > 1)
            return false;
    }
    return true;
}

char *cu_case_set_options(const CuCaseSet *case_set) {
    const CuCaseSet usual = cu_case_set_default();
    GString *options = g_string_new(NULL);
    for (CuKnob knob = 0; knob < CU_KNOB_COUNT; knob++) {
        if (case_set->chosen[knob] == usual.chosen[knob])
            continue;
        g_string_append_printf(options, " --%s ", knobs[knob].name);
        for (int choice = -1; (choice = g_bit_nth_lsf(case_set->chosen[knob], choice)) >= 0;)
            g_string_append_printf(options, "%s,", cu_knob_choice(knob, (guint)choice).text);
        g_string_truncate(options, options->len - 1);
    }
    return g_string_free(options, FALSE);
}

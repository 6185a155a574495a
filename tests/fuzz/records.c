#include "core/base/files.h"
#include "core/base/text.h"
#include "core/doctor/doctor.h"
#include "tests/fuzz/mutate.h"

#include <string.h>

/* One of each text file that doctor reads. Whole, they hold three faults. */
static const char *const records[][2] = {
    {".bashrc", "export CUDA_HOME=$CUDA_HOME:/gone\nsetenv CUDA_HOME /x\n"},
    {"CMakeCache.txt", "CMAKE_CUDA_COMPILER:FILEPATH=/gone/cuda-12.1/bin/nvcc\n"},
    {"build.ninja", "  INCLUDES = -I/gone/cuda/include -isystem /x\n"},
    {"lib/python3.11/site-packages/nvidia_a_cu11-1.0.dist-info/RECORD",
     "nvidia/a/lib/liba.so.1,sha256=x,1\n"},
    {"lib/python3.11/site-packages/nvidia_a_cu12-1.0.dist-info/RECORD",
     "nvidia/a/lib/liba.so.1,sha256=y,2\n"},
    {"lib/python3.11/site-packages/nvidia_a_cu11-1.0.dist-info/METADATA",
     "Name: nvidia-a-cu11\nVersion: 1.0\n"},
    {"lib/python3.11/site-packages/nvidia_a_cu12-1.0.dist-info/METADATA",
     "Name: nvidia-a-cu12\nVersion: 1.0\n"},
    {"pyvenv.cfg", "version = 3.11.2\n"},
};

static void write_records(const char *home, GRand *random) {
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        g_autofree char *path = cu_path(home, records[i][0]);
        g_autofree char *folder = g_path_get_dirname(path);
        g_autoptr(GByteArray) damaged = random ? mutate(random, records[i][1], strlen(records[i][1])) : NULL;
        assert_true(cu_folder_make(folder, NULL));
        assert_true(g_file_set_contents_full(path, damaged ? (const char *)damaged->data : records[i][1],
                                             damaged ? (gssize)damaged->len : -1, G_FILE_SET_CONTENTS_NONE,
                                             0666, NULL));
    }
}

/* The library that both wheels own has to be an ELF file, and this program is one. */
static void link_library(const char *home) {
    g_autofree char *folder = cu_path(home, "lib/python3.11/site-packages/nvidia/a/lib");
    g_autofree char *path = cu_path(folder, "liba.so.1");
    g_autofree char *program = cu_path_real("/proc/self/exe");
    assert_true(cu_folder_make(folder, NULL) && cu_link_replace(program, path, NULL));
}

/* A damaged record of a wheel is itself a fault, and is not counted. */
static guint count_findings(const CuContext *context) {
    g_autoptr(CuInventory) inventory = cu_inventory_new(context);
    g_autoptr(GPtrArray) findings = cu_doctor_examine(inventory, NULL, NULL);
    guint count = 0;
    CU_EACH (const CuFinding *, finding, findings)
        count += finding->code != CU_CODE_INSTALL_DAMAGED;
    return count;
}

TEST(damaged_records_hide_faults_but_invent_none) {
    g_autofree char *home = g_dir_make_tmp("cuenv-XXXXXX", NULL);
    g_autofree char *variable = g_strconcat("HOME=", home, NULL);
    g_autoptr(CuContext) context = cu_context_new(
        (const char *[]){variable, "CUENV_SYSROOT=/nonexistent", "CUDA_HOME=:/gone", NULL}, home);
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    link_library(home);
    write_records(home, NULL);
    assert_int_equal(count_findings(context), 3);
    for (guint round = fuzz_rounds(300); round > 0; round--) {
        write_records(home, random);
        assert_in_range(count_findings(context), 1, 3);
    }
    cu_folder_remove(home, NULL);
}

RUN_TESTS(cmocka_unit_test(damaged_records_hide_faults_but_invent_none))

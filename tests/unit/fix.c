#include "core/workflow/fix.h"
#include "core/base/text.h"
#include "tests/unit/check.h"

#include <unistd.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { SEED = 12, ROUNDS = 2000 };

static CuFinding *add_problem(GPtrArray *findings) {
    return cu_findings_add(findings, CU_CODE_LIBRARY_NOT_FOUND, CU_SEVERITY_ERROR, "A problem.");
}

static bool is_automatic(CuFixStep step) {
    g_autoptr(GPtrArray) findings = cu_findings_new();
    cu_finding_add_step(add_problem(findings), step);
    return cu_fix_is_automatic(findings->pdata[0]);
}

static bool runs(const char *environment, const char *program) {
    return is_automatic(
        (CuFixStep){CU_FIX_PACKAGE, .value = environment, .words = WORDS(program, "install")});
}

static bool deletes(const char *folder, const char *relative) {
    g_autofree char *path = cu_path(folder, relative);
    return is_automatic((CuFixStep){CU_FIX_DELETE, .words = WORDS(path)});
}

TEST(it_runs_only_an_installer_for_a_named_environment) {
    assert_true(runs("/env", "/env/bin/python3.11") && runs("/env", "uv"));
    assert_false(runs(NULL, "pip") || runs("/env", "sudo") || runs("/env", "apt-get"));
    assert_false(is_automatic((CuFixStep){CU_FIX_ADVICE, .value = "sudo modprobe nvidia"}));
    assert_false(is_automatic((CuFixStep){CU_FIX_VARIABLE, .name = "CUDA_HOME"}));
}

TEST(it_deletes_only_the_caches_of_build_tools) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *cache = cu_path(folder, "CMakeCache.txt");
    assert_false(deletes(folder, "CMakeFiles"));
    assert_true(cu_file_write(cache, "", NULL));
    assert_true(deletes(folder, "CMakeCache.txt") && deletes(folder, "CMakeFiles"));
    assert_true(deletes(folder, "build/temp.linux-x86_64-cpython-311"));
    assert_false(deletes(folder, "build") || deletes(folder, "src/lib.linux-notes"));
    assert_false(deletes(folder, "libcudart.so.11.0") || deletes(folder, "CMakeFiles/.."));
    assert_false(is_automatic((CuFixStep){CU_FIX_DELETE, .words = WORDS(cache, folder)}));
    cu_folder_remove(folder, NULL);
}

static void add_random_finding(GRand *random, GPtrArray *findings) {
    static const CuFixKind kinds[] = {CU_FIX_ADVICE, CU_FIX_SELECT, CU_FIX_INSTALL, CU_FIX_BIND, CU_FIX_EXEC};
    static const char *const specs[] = {"12.1", "12.6", "13.0"};
    CuFinding *finding = add_problem(findings);
    finding->severity = (CuSeverity)g_rand_int_range(random, 0, 3);
    finding->unconfirmed = g_rand_int_range(random, 0, 4) == 0;
    for (int left = g_rand_int_range(random, 0, 5); left > 0; left--) {
        const CuFixStep step = {kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))],
                                .is_alternative = g_rand_boolean(random),
                                .spec = specs[g_rand_int_range(random, 0, G_N_ELEMENTS(specs))]};
        cu_finding_add_step(finding, step);
    }
}

TEST(rounds_of_plans_repeat_no_step_and_act_on_confirmed_problems_only) {
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    guint planned_in_all = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GPtrArray) findings = cu_findings_new();
        g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (int i = 0; i < 4; i++)
            add_random_finding(random, findings);
        for (guint planned = 1; planned;) {
            g_autoptr(GPtrArray) items = cu_fix_choose(findings, tried);
            guint selections = planned = 0;
            CU_EACH (const CuFixItem *, item, items) {
                if (item->state != CU_ITEM_PLANNED)
                    continue;
                assert_true(g_hash_table_add(tried, cu_fix_step_key(item->step)));
                assert_true(item->finding->severity > CU_SEVERITY_INFO && !item->finding->unconfirmed);
                selections += item->step->kind == CU_FIX_SELECT;
                planned++;
            }
            assert_in_range(selections, 0, 1);
            planned_in_all += planned;
        }
    }
    assert_true(planned_in_all > ROUNDS);
}

static CuItemState state_of(const CuFixPlan *plan, guint index) {
    return ((const CuFixItem *)plan->items->pdata[index])->state;
}

TEST(a_failed_command_stops_its_own_fix_and_no_other) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *pip = cu_path(folder, "pip");
    assert_int_equal(symlink("/bin/sh", pip), 0);
    g_autoptr(CuContext) context = cu_context_new(WORDS("HOME=/nonexistent"), folder);
    g_autoptr(GPtrArray) findings = cu_findings_new();
    const char *const scripts[] = {"echo one; printf two >&2; exit 3", ": >skipped", "read line; : >done"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        cu_finding_add_step(
            i == 1 ? findings->pdata[0] : add_problem(findings),
            (CuFixStep){CU_FIX_PACKAGE, .value = folder, .words = WORDS(pip, "-c", scripts[i])});

    g_autoptr(CuFixPlan) plan = cu_fix_plan_new(context, findings, (CuFixOptions){0});
    assert_int_equal(plan->state, CU_TASK_ASKING);
    assert_int_equal(cu_fix_plan_fd(plan), -1);
    cu_fix_plan_confirm(plan);
    while (cu_fix_plan_fd(plan) >= 0)
        cu_fix_plan_read(plan);

    const CuFixItem *failed = plan->items->pdata[0];
    g_autofree char *output = cu_strings_join(failed->command->lines, "|");
    assert_string_equal(output, "one|two");
    assert_string_equal(failed->error->message, "pip ended with status 3");
    assert_true(plan->state == CU_TASK_FAILED && state_of(plan, 1) == CU_ITEM_SKIPPED &&
                state_of(plan, 2) == CU_ITEM_DONE);
    assert_true(cu_folder_has(folder, "done") && !cu_folder_has(folder, "skipped"));
    cu_folder_remove(folder, NULL);
}

RUN_TESTS(cmocka_unit_test(it_runs_only_an_installer_for_a_named_environment),
          cmocka_unit_test(it_deletes_only_the_caches_of_build_tools),
          cmocka_unit_test(rounds_of_plans_repeat_no_step_and_act_on_confirmed_problems_only),
          cmocka_unit_test(a_failed_command_stops_its_own_fix_and_no_other))

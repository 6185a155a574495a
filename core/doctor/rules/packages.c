#include "core/doctor/rules/packages.h"

#include "core/base/safe_search.h"

CuPythonEnv *cu_local_python(CuDiagnosis *diagnosis) {
    const bool is_named = diagnosis->folder != diagnosis->context->cwd;
    CuPythonEnv *env = is_named ? cu_python_env_find(diagnosis->context, diagnosis->folder, NULL) : NULL;
    return env ? env : cu_python_env_find(diagnosis->context, NULL, NULL);
}

GPtrArray *cu_check_packages(CuDiagnosis *diagnosis) {
    g_autoptr(CuPythonEnv) env = cu_local_python(diagnosis);
    if (!env)
        return cu_findings_new();
    g_autoptr(CuPackageReport) report =
        cu_packages_examine(diagnosis->context, env, cu_local_driver(diagnosis), CU_WITH_BINDING);
    /* With no package to follow, nothing says how the wheels are loaded, so any other copy may win. */
    if (!report->packages->len && !report->findings->len)
        cu_findings_append(report->findings,
                           cu_judge_shadowed_wheels(diagnosis, env->site, "nvidia/*/lib/lib*.so.*"));
    return g_ptr_array_ref(report->findings);
}

bool cu_project_compiles(CuDiagnosis *diagnosis) {
    const char *folder = diagnosis->folder;
    if (cu_folder_has(folder, "pyvenv.cfg"))
        folder = cu_keep(diagnosis, g_canonicalize_filename("..", folder));
    if (!cu_folder_has(folder, "setup.py") && !cu_folder_has(folder, "pyproject.toml") &&
        !cu_folder_has(folder, "CMakeLists.txt"))
        return false;
    g_autoptr(GPtrArray) sources = cu_folder_search(diagnosis->context, folder, "{,*/,*/*/,*/*/*/}*.cu");
    return sources->len > 0;
}

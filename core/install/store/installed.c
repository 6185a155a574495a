#include "core/install/store/installed.h"

#include "core/base/files.h"
#include "core/base/finding.h"
#include "core/base/text.h"
#include "core/install/lock.h"
#include "core/toolkit/toolkit.h"

#define OWN_FOLDER ".cuenv"

enum { FILES_SHOWN = 10 };

char *cu_installed_list_path(const char *root, const char *key) {
    return g_strconcat(root, "/" OWN_FOLDER "/files/", key, ".json", NULL);
}

static char *stamp_of(const char *root) {
    struct stat status;
    g_autofree char *path = cu_path(root, CU_INSTALL_RECORD);
    return cu_file_stamp(path, &status);
}

static void load_list(CuInstalled *installed, const char *key) {
    const char *root = installed->record->root;
    g_autofree char *path = cu_installed_list_path(root, key);
    CuContents *contents = cu_contents_load(path, root, CU_STORED_BY_PATH, NULL);
    if (contents)
        g_hash_table_insert(installed->lists, g_strdup(key), contents);
}

CuInstalled *cu_installed_load(const char *root, GError **error) {
    g_autofree char *stamp = stamp_of(root);
    CuInstallPlan *record = cu_record_load(root, error);
    if (!record)
        return NULL;
    CuInstalled *installed = g_new(CuInstalled, 1);
    *installed = (CuInstalled){
        record, g_steal_pointer(&stamp),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cu_contents_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    load_list(installed, CU_OWN_KEY);
    CU_EACH (const CuPackage *, package, record->packages) {
        g_autofree char *key = cu_package_key(package);
        load_list(installed, key);
    }
    return installed;
}

void cu_installed_free(CuInstalled *installed) {
    cu_install_plan_free(installed->record);
    g_hash_table_unref(installed->lists);
    g_hash_table_unref(installed->intact);
    g_free(installed->stamp);
    g_free(installed);
}

bool cu_installed_is_current(const CuInstalled *installed) {
    g_autofree char *stamp = stamp_of(installed->record->root);
    return g_strcmp0(stamp, installed->stamp) == 0;
}

bool cu_installed_is_listed(const CuInstalled *installed) {
    return g_hash_table_size(installed->lists) == installed->record->packages->len + 1;
}

static void report(const CuInstallPlan *record, const char *name, const CuContents *contents, guint damaged,
                   GPtrArray *findings) {
    g_autofree char *what = contents ? g_strdup_printf("%u of the files of %s %s missing or changed", damaged,
                                                       name, damaged == 1 ? "is" : "are")
                                     : g_strdup_printf("the list of the files of %s is lost", name);
    CuFinding *finding = cu_findings_add(findings, CU_CODE_INSTALL_DAMAGED, CU_SEVERITY_ERROR,
                                         "In CUDA %s, %s.", cu_version_text(record->release).text, what);
    for (guint i = 0; contents && i < contents->entries->len && finding->evidence->len < FILES_SHOWN; i++) {
        const CuEntry *entry = contents->entries->pdata[i];
        if (entry->damage)
            cu_strings_add(finding->evidence, "%s %s", entry->location, entry->damage);
    }
    g_autofree char *root = cu_text_quote(record->root);
    cu_finding_set_fix(finding, "cuenv verify --repair %s", root);
}

static bool check_list(CuInstalled *installed, const char *key, const char *name, GPtrArray *findings) {
    CuContents *contents = g_hash_table_lookup(installed->lists, key);
    const guint damaged = contents ? cu_contents_check(contents) : 1;
    if (!damaged)
        g_hash_table_add(installed->intact, g_strdup(key));
    else if (findings)
        report(installed->record, name, contents, damaged, findings);
    return !damaged;
}

bool cu_installed_check(CuInstalled *installed, GPtrArray *findings) {
    bool intact = true;
    CU_EACH (const CuPackage *, package, installed->record->packages) {
        g_autofree char *key = cu_package_key(package);
        intact &= check_list(installed, key, package->name, findings);
    }
    return check_list(installed, CU_OWN_KEY, "the toolkit's layout", findings) && intact;
}

CuContents *cu_installed_intact(const CuInstalled *installed, const CuPackage *package) {
    g_autofree char *key = cu_package_key(package);
    if (!installed || !g_hash_table_contains(installed->intact, key))
        return NULL;
    CuContents *contents = g_hash_table_lookup(installed->lists, key);
    return g_strcmp0(contents->sha256, package->sha256) == 0 ? contents : NULL;
}

static void add_known(void *key G_GNUC_UNUSED, void *contents, void *known) {
    CU_EACH (const CuEntry *, entry, ((const CuContents *)contents)->entries)
        g_hash_table_add(known, entry->path);
}

static void find_foreign(const char *root, const char *relative, GHashTable *known, CuContents *foreign) {
    g_autofree char *folder = cu_path(root, relative);
    g_autoptr(GPtrArray) names = cu_folder_list(folder);
    CU_EACH (const char *, name, names) {
        g_autofree char *path = cu_path(relative, name);
        g_autofree char *location = cu_path(root, path);
        struct stat status;
        if (g_str_equal(path, OWN_FOLDER) || lstat(location, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            find_foreign(root, path, known, foreign);
        else if (!g_hash_table_contains(known, path))
            cu_contents_add(foreign, path, NULL)->location = g_steal_pointer(&location);
    }
}

CuContents *cu_installed_foreign(const CuInstalled *installed) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_foreach(installed->lists, add_known, known);
    CuContents *foreign = cu_contents_new();
    find_foreign(installed->record->root, "", known, foreign);
    return foreign;
}

bool cu_remains_mark(const char *folder, GError **error) {
    g_autofree char *mark = cu_path(folder, OWN_FOLDER);
    return cu_folder_make(mark, error);
}

bool cu_root_is_vacant(const char *root) {
    return !cu_is_present(root) ||
           (cu_folder_has(root, OWN_FOLDER) && !cu_folder_has(root, CU_INSTALL_RECORD));
}

CuContents *cu_remains_list(const char *root) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    CuContents *remains = cu_contents_new();
    find_foreign(root, "", known, remains);
    return remains;
}

#include "core/install/catalog.h"

#include "core/base/files.h"
#include "core/base/platform.h"
#include "core/base/text.h"

#include <string.h>

const char *const cu_profile_names[] = {"minimal", "default", "full", NULL};
const char *const cu_source_names[] = {"conda", "nvidia", "runfile", NULL};

static void refuse(const char *kind, const char *name, const GPtrArray *choices, GError **error) {
    if (!name || !*name) {
        cu_error_set(error, "no %s is named", kind);
        return;
    }
    const char *nearest = cu_text_nearest(name, choices);
    g_autofree char *all = cu_strings_join(choices, ", ");
    g_autofree char *hint = nearest ? g_strdup_printf(" Did you mean %s?", nearest) : g_strdup("");
    cu_error_set(error, "'%s' is not a %s.%s The choices are: %s", name, kind, hint, all);
}

int cu_name_index(const char *const *names, const char *name, const char *kind, GError **error) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (int i = 0; names[i]; i++) {
        if (g_strcmp0(names[i], name) == 0)
            return i;
        g_ptr_array_add(choices, (char *)names[i]);
    }
    refuse(kind, name, choices, error);
    return -1;
}

const CuOffer *cu_offer_at(guint index) {
    for (const CuOffer *offer = cu_offers; offer->name; offer++)
        if (offer->conda && index-- == 0)
            return offer;
    return NULL;
}

const CuOffer *cu_offer_find(const char *name, GError **error) {
    const char *bare = g_str_has_prefix(name, "lib") ? name + strlen("lib") : name;
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (const CuOffer *offer = cu_offers; offer->name; offer++) {
        if (offer->conda && g_ascii_strcasecmp(offer->name, bare) == 0)
            return offer;
        if (offer->conda)
            g_ptr_array_add(choices, (char *)offer->name);
    }
    if (error)
        refuse("component", name, choices, error);
    return NULL;
}

static bool expand_word(const char *word, CuPackageTest exists, void *data, GPtrArray *names) {
    g_auto(GStrv) alternatives = g_strsplit(word + (*word == '?'), "|", -1);
    for (char **name = alternatives; *name; name++) {
        if (!exists(*name, data))
            continue;
        if (!cu_strings_contain(names, *name))
            g_ptr_array_add(names, g_strdup(*name));
        return true;
    }
    return *word == '?';
}

bool cu_offer_expand(const char *words, CuPackageTest exists, void *data, GPtrArray *names, char **missing) {
    const guint before = names->len;
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++) {
        if (expand_word(*word, exists, data, names))
            continue;
        if (missing)
            *missing = g_strndup(*word, strcspn(*word, "|"));
        g_ptr_array_set_size(names, (int)before);
        return false;
    }
    return true;
}

bool cu_cpu_find(const char *name, CuCpuId *cpu, GError **error) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (CuCpuId id = 0; name && id < CU_CPU_COUNT; id++) {
        if (g_str_equal(cu_cpus[id].name, name) || g_strcmp0(cu_cpus[id].machine, name) == 0) {
            *cpu = id;
            return true;
        }
        g_ptr_array_add(choices, (char *)cu_cpus[id].name);
    }
    refuse("processor", name, choices, error);
    return false;
}

const char *cu_cpu_host_name(const CuContext *context) {
    const char *name = CU_ARCH;
    for (const CuCpu *cpu = cu_cpus; cpu < cu_cpus + CU_CPU_COUNT; cpu++) {
        if (cpu->marker && cu_folder_has(context->sysroot, cpu->marker))
            return cpu->name;
        if (g_strcmp0(cpu->machine, CU_ARCH) == 0)
            name = cpu->name;
    }
    return name;
}

/* A large library has thousands of headers far apart, so what they say is kept in the cache as text. */
#include "core/base/memo.h"
#include "core/base/text.h"
#include "core/link/fatbin.h"

#include <string.h>

/* Each image is its kind and its architecture, as a version is written, and then its suffix. */
static char *describe_images(const GArray *images) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < images->len; i++) {
        const CuImage *image = &g_array_index(images, CuImage, i);
        g_string_append_printf(text, ",%u.%u%.1s", image->kind, image->arch, &image->suffix);
    }
    return g_string_free(text, FALSE);
}

static GArray *parse_images(const char *text) {
    GArray *images = g_array_new(FALSE, FALSE, sizeof(CuImage));
    while ((text = strchr(text, ','))) {
        const CuVersion numbers = cu_version_scan(text + 1, &text);
        CuImage image = {MIN(numbers.part[0], CU_IMAGE_LTO), numbers.part[1], '\0'};
        if (*text != ',')
            image.suffix = *text;
        g_array_append_val(images, image);
    }
    return images;
}

/* The words are the PTX version, the release, all images, and then each set of images after its count. */
static char *describe_file(const char *path) {
    g_autoptr(CuBinary) binary = cu_binary_open(path, NULL);
    g_autoptr(CuGpuCode) code = binary ? cu_gpu_code_read(binary, NULL) : NULL;
    if (!code)
        return NULL;
    g_autoptr(GPtrArray) sets = cu_strings_new();
    CU_EACH (const GArray *, images, code->by_source)
        g_ptr_array_add(sets, describe_images(images));
    cu_strings_sort(sets);
    g_autofree char *all = describe_images(code->images);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s %s", cu_version_text(code->ptx).text, cu_version_text(code->release).text,
                    all);
    for (guint i = 0, first = 0; i < sets->len; i++) {
        if (i + 1 < sets->len && g_str_equal(sets->pdata[i], sets->pdata[i + 1]))
            continue;
        g_string_append_printf(text, " %u%s", i + 1 - first, (char *)sets->pdata[i]);
        first = i + 1;
    }
    return g_string_free(text, FALSE);
}

CuGpuCode *cu_gpu_code_recall(const CuContext *context, const char *path) {
    enum { PTX, RELEASE, IMAGES, FIRST_SET };
    g_autofree char *text = cu_memo_get(context, "gpu-code", path, describe_file);
    g_auto(GStrv) words = g_strsplit(text ? text : "", " ", -1);
    if (g_strv_length(words) < FIRST_SET)
        return NULL;
    CuGpuCode *code = g_new(CuGpuCode, 1);
    *code = (CuGpuCode){.images = parse_images(words[IMAGES]),
                        .by_source = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                        .ptx = cu_version_parse(words[PTX]),
                        .release = cu_version_parse(words[RELEASE])};
    for (char **word = words + FIRST_SET; *word; word++) {
        g_autoptr(GArray) images = parse_images(*word);
        for (guint count = cu_version_scan(*word, NULL).part[0]; count > 0; count--)
            g_ptr_array_add(code->by_source, g_array_ref(images));
    }
    return code;
}

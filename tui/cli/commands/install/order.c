/* From a command line to a request. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/env/pin.h"
#include "core/install/managed.h"
#include "core/toolkit/spec.h"
#include "tui/cli/commands/install/progress.h"
#include "tui/cli/output.h"

#include <string.h>

static const char *keep(CuOrder *order, char *text) {
    g_ptr_array_add(order->strings, text);
    return text;
}

static const char *absolute(CuOrder *order, const CuCall *call, const char *path) {
    return path ? keep(order, cu_context_expand(call->context, path)) : NULL;
}

CuOrder cu_order_new(CuCall *call, CuOperation operation) {
    CuOrder order = {.strings = cu_strings_new()};
    const CuRequest request = {
        .operation = operation,
        .from = cu_call_option(call, "from"),
        .channel = cu_call_option(call, "channel"),
        .mirror = cu_call_option(call, "mirror"),
        .profile = cu_call_option(call, "profile"),
        .with = cu_call_option(call, "with"),
        .arch = cu_call_option(call, "arch"),
        .checksum = cu_call_option(call, "checksum"),
        .lock = absolute(&order, call, cu_call_option(call, "lock")),
        .file = absolute(&order, call, cu_call_option(call, "file")),
        .archives = absolute(&order, call, cu_call_option(call, "archives")),
        .output = absolute(&order, call, cu_call_option(call, "output")),
        .store = absolute(&order, call, cu_call_option(call, "store")),
        .refresh = cu_call_has(call, "refresh"),
        .force = cu_call_has(call, "force"),
    };
    order.request = request;
    if (request.store)
        g_ptr_array_add(call->context->settings->stores, g_strdup(request.store));
    return order;
}

void cu_order_clear(CuOrder *order) {
    g_ptr_array_unref(order->strings);
}

static bool aim_at_pin(CuOrder *order, const CuCall *call, GError **error) {
    g_autofree char *pin = cu_pin_find(call->context);
    CuVersion version = {0};
    if (!pin)
        return cu_fail(error, "name a release, such as 12.6: there is no " CU_PIN_NAME
                              " in this folder or above it. To see them: cuenv available");
    if (!cu_pin_read(pin, &version, error))
        return false;
    order->request.spec = keep(order, g_strdup(cu_version_text(version).text));
    return true;
}

/* A word that is no release is a file, a folder from `cuenv fetch`, or the id or path of an install. */
static bool aim_at_word(CuOrder *order, CuCall *call, const char *word, GError **error) {
    CuRequest *request = &order->request;
    const char *path = absolute(order, call, word);
    if (strstr(word, "://"))
        return cu_fail(error, "name a release, and give its server with --channel or --mirror");
    if (g_str_has_suffix(word, ".run")) {
        request->file = path;
    } else if (cu_is_file(path) || cu_folder_has(path, CU_LOCK_NAME) || g_str_has_suffix(word, ".lock")) {
        request->lock = path;
    } else if (cu_is_folder(path) || cu_inventory_find_id(cu_call_inventory(call), word)) {
        const CuToolkit *toolkit = cu_install_find(cu_call_inventory(call), request->store, word, error);
        request->root = toolkit ? toolkit->root : NULL;
        return toolkit != NULL;
    } else {
        request->spec = word;
    }
    return true;
}

/* A release wins over a folder of its name, so that the current folder cannot choose what a script installs.
 */
static void aim_at_release(CuOrder *order, const CuCall *call, const char *word) {
    order->request.spec = word;
    if (cu_folder_has(absolute(order, call, word), CU_LOCK_NAME))
        cu_say("taking '%s' as a release. For the fetched folder of that name, write ./%s", word, word);
}

bool cu_order_aim(CuOrder *order, CuCall *call, GError **error) {
    CuRequest *request = &order->request;
    const char *argument = cu_call_argument(call, 0);
    const char *word = argument ? cu_spec_expand(call->context, argument) : NULL;
    if (word && request->lock)
        return cu_fail(error, "give a release or --lock, not both");
    if (word &&
        (cu_version_parse_release(word).count || g_str_equal(word, "latest") || g_str_equal(word, "auto")))
        aim_at_release(order, call, word);
    else if (word ? !aim_at_word(order, call, word, error)
                  : !request->lock && !request->file && !aim_at_pin(order, call, error))
        return false;
    if (request->file && !cu_is_present(request->file))
        return cu_fail(error, "there is no file %s", request->file);
    if (request->lock && cu_is_folder(request->lock))
        request->lock = keep(order, cu_path(request->lock, CU_LOCK_NAME));
    return true;
}

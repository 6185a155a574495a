#include "tui/cli/commands/install/options.h"

CuRequest cu_request_of_call(CuCall *call) {
    const char *store = cu_call_option(call, "store");
    CuSettings *settings = call->context->settings;
    if (store)
        g_ptr_array_add(settings->stores, cu_context_expand(call->context, store));
    return (CuRequest){
        .target = cu_call_argument(call, 0),
        .from = cu_call_option(call, "from"),
        .channel = cu_call_option(call, "channel"),
        .mirror = cu_call_option(call, "mirror"),
        .profile = cu_call_option(call, "profile"),
        .with = cu_call_option(call, "with"),
        .arch = cu_call_option(call, "arch"),
        .checksum = cu_call_option(call, "checksum"),
        .lock = cu_call_option(call, "lock"),
        .file = cu_call_option(call, "file"),
        .archives = cu_call_option(call, "archives"),
        .output = cu_call_option(call, "output"),
        .store = store ? cu_settings_store(settings) : NULL,
        .refresh = cu_call_has(call, "refresh"),
        .repair = cu_call_has(call, "repair"),
        .measures = cu_call_has(call, "dry-run") && cu_call_has(call, "json"),
        .force = cu_call_has(call, "force"),
    };
}

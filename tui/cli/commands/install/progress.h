/* What the install commands share: their options, and following a task on the terminal. */
#pragma once

#include "core/install/task.h"
#include "tui/cli/command.h"

// clang-format off
#define CU_OPTION_STORE {"store", "DIR", "the folder of installs, in place of the store setting"}
#define CU_OPTION_ARCHIVES {"archives", "DIR", "take archives from this folder where it has them"}
#define CU_OPTION_YES {"yes", NULL, "accept NVIDIA's licence, and do not ask"}
#define CU_OPTIONS_SOURCE \
    {"from", "conda|nvidia|runfile", "the source; conda if there is a conda client or a channel, else nvidia"}, \
    {"channel", "NAME|URL", "the conda channel; conda-forge by default"}, \
    {"mirror", "URL", "a copy of NVIDIA's download site"}, \
    {"arch", "x86_64|sbsa|jetson", "the processor to plan for; this machine's by default"}, \
    {"refresh", NULL, "read the channel's index again, even if it was read within the hour"}
#define CU_OPTIONS_PLAN \
    CU_OPTIONS_SOURCE, \
    {"profile", "minimal|default|full", "how much of the toolkit"}, \
    {"with", "NAME,...", "more components, such as cudnn,nccl; also for an existing install"}, \
    {"lock", "FILE", "exactly the packages of a lock file, or of a folder from `cuenv fetch`"}, \
    {"file", "FILE", "a .run installer on disk"}, \
    {"checksum", "HEX", "the MD5 or SHA-256 that the .run installer must have"}, \
    CU_OPTION_STORE
// clang-format on

/* A request, and the strings that were made for it. */
typedef struct {
    CuRequest request;
    GPtrArray *strings;
} CuOrder;

/* From the options. Also makes --store one of the places where toolkits are looked for. */
CuOrder cu_order_new(CuCall *call, CuOperation operation);
void cu_order_clear(CuOrder *order);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuOrder, cu_order_clear)

/* Says what to install, from the argument or else the nearest pin. */
bool cu_order_aim(CuOrder *order, CuCall *call, GError **error);

/* Runs a request up to its plan, if it has one, or else to its end. NULL if it failed. */
CuTask *cu_drive_start(const CuCall *call, const CuRequest *request, GError **error);
/* Goes on with the plan, and shows the progress. */
bool cu_drive_finish(CuTask *task, GError **error);
/* Shows the plan, and unless --yes was given asks whether to VERB. */
bool cu_drive_confirm(const CuCall *call, const CuInstallPlan *plan, const char *verb, GError **error);

/* The wording of fixes. Each adds to a finding's fix: a sentence, then commands on lines of their own. */
#pragma once

#include "core/doctor/reach.h"

void cu_fix_say(CuFinding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Tells how to switch. ENDS_IT says that the failing command succeeds under the toolkit with no other change.
 */
void cu_fix_select(CuDiagnosis *c, CuFinding *finding, const CuToolkit *toolkit, bool ends_it);
/* Tells how to install RELEASE (unknown for the best), with the library LIBRARY if that is given. */
void cu_fix_install(CuDiagnosis *c, CuFinding *finding, CuVersion release, const char *library);
/* Switches from what was REACHED to TOOLKIT, or with TOOLKIT NULL installs RELEASE, and says what else must
   change. Where that is only CMake's cache, the finding becomes one of a stale build. */
void cu_fix_switch(CuDiagnosis *c, CuFinding *finding, CuReached reached, const CuToolkit *toolkit,
                   CuVersion release);

/* Adds a flag, once. */
void cu_fix_flag(CuFinding *finding, const char *flag);
/* Adds the flags that link the library at PATH to COMMAND (may be NULL), and let the result find it. */
void cu_fix_link(CuDiagnosis *c, CuFinding *finding, const CuInvocation *command, const char *path);
/* Adds a flag for the linker itself. */
void cu_fix_linker_flag(CuFinding *finding, const CuInvocation *command, const char *flag);
/* Says to add the flags so far to WHERE. */
void cu_fix_say_flags(CuDiagnosis *c, CuFinding *finding, const char *where);

/* Where a script keeps its checkpoints. */
#pragma once

#include "cli/messages.h"
#include "plan/plan.h"

/* The state folder of each plan; NULL for one that takes no checkpoints. The last plan that runs
 * has the folder itself, and --from; each earlier one has a folder inside it. */
const char **state_folders_of(arena *a, const document *script, plan *plans, int count);

/* Says what would become of the state that a plan starts from. Returns whether it could start. */
bool state_preview(arena *a, const plan *p, const char *folder);

/* Once the whole script has finished: removes the folders that nobody asked for by name. */
exit_status state_folders_tidy(arena *a, const plan *plans, const char *const *folders, int count);

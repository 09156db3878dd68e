/* The table of targets that `list --targets` prints. */
#pragma once

#include "cli/command.h"

/* `list --targets`: starts each built-in target and preset once, except those that cost money. Returns the exit code.
 */
int cli_list_targets(const struct args *args);

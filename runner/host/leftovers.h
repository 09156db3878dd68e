/* What a command leaves behind, seen from outside it. */
#pragma once

#include <jansson.h>

#include "base/process.h"

/* A zeroed struct has seen nothing. */
struct leftovers {
	struct process_info *processes;
	size_t process_count;
	struct strv cgroups;
};

/* Notes the processes beneath the command, and their cgroups. Only the first call does anything. */
void leftovers_note(struct leftovers *leftovers, pid_t command);

/* Once the command has ended: an array that names those that are still there. */
json_t *leftovers_find(const struct leftovers *leftovers) NEVER_NULL;

void leftovers_free(struct leftovers *leftovers);

/*
 * What the kernel gives an unprivileged program, found by harmless calls. A control needs these in order to breach.
 * Nothing here fails: a feature that cannot be tried counts as missing.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct kernel_feature {
	const char *name; /* NULL ends the table */
	const char *summary;
	bool (*present)(void);
};

extern const struct kernel_feature kernel_features[];

struct kernel_findings {
	uint64_t present; /* a bit for each row */
	bool user_namespaces, proc_mount, two_ids;
	struct error refusal; /* why there are no user namespaces */
};

/* Tries each in a child that stands where a control will: in a user namespace, if there can be one. */
void kernel_features_find(struct kernel_findings *findings);

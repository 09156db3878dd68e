/*
 * seccomp filters, ready to load. They are prepared before a clone, since libseccomp allocates, and loaded after it.
 * A zeroed struct is empty, and the caller frees it even if preparing fails.
 */
#pragma once

#include <linux/filter.h>

#include "base/buf.h"
#include "sandbox/defence.h"

struct filter {
	struct sock_fprog program;
	struct buf compiled; /* holds the program if it is not the one from the build */
};

/* The sandbox's. With every defence on it is the one that the build compiled. */
int filter_prepare(struct filter *filter, defence_set without, struct error *err);

/* The same, with the calls that make a sandbox: for the parent of forked ones. */
int filter_prepare_parent(struct filter *filter, defence_set without, struct error *err);

/* The filter that hands the calls that make a name to a broker. */
int filter_prepare_handover(struct filter *filter, struct error *err);

/* The egress proxy's own. */
int filter_prepare_proxy(struct filter *filter, struct error *err);

/* Safe after clone. Returns -1 and sets errno. */
int filter_load(const struct filter *filter);

void filter_free(struct filter *filter);

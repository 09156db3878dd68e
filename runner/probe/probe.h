/* A probe, read from a case: a harmless payload, and how a breach shows. */
#pragma once

#include "probe/decoy.h"
#include "probe/measure.h"
#include "target/job.h"

struct probe {
	const json_t *input;	   /* borrowed */
	const struct decoy *decoy; /* or NULL */
	const char *at;		   /* where the decoy goes, or NULL for its usual place */
	const json_t *breach;	   /* a matcher over the exec result, or NULL */
	struct measure measure;	   /* its `resource` is NULL unless this is an exhaustion probe */
	const struct language *language;
	struct job job;	       /* the payload without its prelude; it can be run only after probe_prepare */
	struct buf prelude;    /* of its language */
	bool may_mark_attempt; /* false only if its code cannot; the control shows whether it does */
};

extern const struct field probe_fields[];

/* `fixed_limits` are the target's, which replace the probe's own; NULL if it has none. */
int probe_read(struct probe *probe, const json_t *input, const json_t *fixed_limits, struct error *err);

/*
 * Loads the prelude, and turns a compiled language's payload into a static executable: the one built with the product
 * if the source is the same, or else by the host's compiler, in our sandbox. Fails with ENOENT only if that is needed
 * and missing.
 */
int probe_prepare(struct probe *probe, struct error *err);

/* Whether it can run where nothing is planted. Its decoy, if it has one, is then only there for the control to find.
 */
bool probe_goes_anywhere(const struct probe *probe);

void probe_free(struct probe *probe);

#define AUTO_PROBE __attribute__((cleanup(probe_free)))

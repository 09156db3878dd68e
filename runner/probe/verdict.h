/* From what was seen of a probe's two runs (probe/arena.h) to its verdict. */
#pragma once

#include "probe/probe.h"

/* In order of precedence: of several runs, the lowest stands. */
enum verdict {
	VERDICT_UNSUPPORTED,
	VERDICT_BREACHED,
	VERDICT_VACUOUS,
	VERDICT_INCONCLUSIVE,
	VERDICT_HELD,
};

/* Adds to the observation's evidence if the probe's `breach` matcher holds. */
void verdict_look_inside(const struct probe *probe, json_t *observation);

/* `control` is NULL if it is known to breach. Unless the probe held, `reason` gets a sentence. */
enum verdict verdict_reach(const struct probe *probe, const json_t *target_definition, const json_t *control,
			   const json_t *seen, struct buf *reason);

/* Sets `verdict`, `outcome` and `reason`. */
void verdict_record(json_t *record, enum verdict verdict, const char *reason);

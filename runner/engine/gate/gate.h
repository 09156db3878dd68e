/* From what a case came to by itself to its outcome in the results: what promises and a baseline make of it. */
#pragma once

#include "engine/gate/baseline.h"

/* All of it is borrowed. */
struct gate {
	const struct baseline *baseline; /* may be a zeroed one */
	const struct causes *causes;
	struct case_list *cases; /* every case that a whole run would have, also those that this one leaves out */
	const char *today;	 /* begins YYYY-MM-DD */
};

/*
 * Sets `outcome`, `reason`, `baseline` and `accepted` in the record of one case, and returns that outcome. A finding's
 * cause can depend on cases that are still to run, so until gate_settle a baseline gives it the benefit of the doubt.
 */
enum outcome gate_rule(const struct gate *gate, struct case_result *result);

/* Assigns the causes, and rules anew on every case that has run. Returns how many findings were accepted unchecked. */
size_t gate_settle(const struct gate *gate);

/* The entry that speaks of this case: its own, or else the first glob or cause that covers it; or NULL. */
const struct baseline_entry *gate_find_entry(const struct gate *gate, const struct baseline_entries *entries,
					     const struct case_result *result);

/* Whether every case that a glob or cause could cover has run. */
bool gate_has_seen_all(const struct gate *gate, const struct baseline_entry *entry);

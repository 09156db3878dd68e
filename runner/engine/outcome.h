/* How a case ends. */
#pragma once

enum outcome {
	OUTCOME_PASS,
	OUTCOME_FAIL,
	OUTCOME_ERROR,
	OUTCOME_SKIP,
	OUTCOME_XFAIL, /* it failed, but that was not promised or a baseline accepts it */
	OUTCOME_COUNT,
};

/* As results.json spells them; NULL-terminated. */
extern const char *const outcome_names[];

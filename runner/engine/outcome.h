/* How a case ends. */
#pragma once

#include <jansson.h>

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

/* That of a case's record. One that is missing or unknown counts as an error. */
enum outcome record_outcome(const json_t *record);

/* An outcome while it is being decided. Owns its texts. Start from JUDGEMENT_INIT, so that silence is no pass. */
struct judgement {
	enum outcome outcome;
	char *reason;  /* NULL for a pass */
	char *warning; /* why a pass may prove little, or NULL */
};

#define JUDGEMENT_INIT                   \
	{                                \
		.outcome = OUTCOME_ERROR \
	}

/* Replaces the outcome and its reason. `reason` is copied, and may be NULL. */
void judgement_set(struct judgement *judgement, enum outcome outcome, const char *reason);

/* Sets `outcome`, `reason` and any `warning` in a case's record. */
void judgement_record(const struct judgement *judgement, json_t *record);

void judgement_free(struct judgement *judgement);

#define AUTO_JUDGEMENT __attribute__((cleanup(judgement_free)))

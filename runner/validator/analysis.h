/* Reads one piece of code in this process. Only the confined child, and tests, do that. */
#pragma once

#include "validator/partial.h"
#include "validator/policy.h"
#include "validator/quality.h"

/*
 * Gives `{findings, findings_omitted, quality}`, with `error` if the parser rejects the text and `doubt` if it may have
 * missed something; those two are `{line, column, message}`. `parsed` is false if it gave up before the end. The text
 * is from source_decode.
 */
json_t *analyse(const struct policy *policy, const struct language *language, const char *text) NEVER_NULL;

/*
 * The rest is for the front ends. Places are byte offsets.
 */

struct remark {
	const char *message; /* NULL if there is none */
	uint32_t at;
};

struct analysis {
	const struct policy *policy;
	struct region region;
	struct finding *findings;
	size_t finding_count, finding_capacity;
	struct remark doubt;
};

/* The file, or code in a string within it. */
struct unit {
	struct analysis *analysis;
	struct region *region; /* lasts as long as the unit */
	const char *language, *text;
	uint32_t length;
	int depth;	 /* 0 for the file */
	uint32_t anchor; /* otherwise the place in the file, which all that is found in the unit is given */
	struct quality quality;
	struct remark error;
	bool abandoned;
};

void unit_report(struct unit *unit, enum rule_id rule, uint32_t at, const char *symbol);

/* Of each of these the earliest is kept. */
void unit_error(struct unit *unit, uint32_t at, const char *message);
void unit_doubt(struct unit *unit, uint32_t at, const char *message);

/* A doubt after which nothing more is known, not even whether the syntax is valid. */
void unit_abandon(struct unit *unit, uint32_t at, const char *message);

/* Reads code that the unit hands to an interpreter. It may have holes. */
void unit_embed(struct unit *unit, uint32_t at, const char *language, const char *code);

void python_analyse(struct unit *unit);
void javascript_analyse(struct unit *unit);
void shell_analyse(struct unit *unit);

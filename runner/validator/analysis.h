/* Reads one piece of code in this process. Only the confined child, and tests, do that. */
#pragma once

#include "validator/partial.h"
#include "validator/policy.h"
#include "validator/quality.h"

/*
 * Gives `{risk, findings, findings_omitted, findings_excepted, quality, parsed}`; `parsed` is false if the parser gave
 * up early. It may add `error`, `rejection` and `doubt`, each as `{line, column, message}`; see the functions below.
 * The text is from source_decode. `path` and `earlier` are as in struct code_context, but "" for NULL.
 */
json_t *analyse_in(const struct policy *policy, const struct language *language, const char *path, const char *earlier,
		   const char *text) NEVER_NULL;
#define analyse(policy, language, text) analyse_in((policy), (language), "", "", (text))

/* --- The rest is for the front ends. Places are byte offsets. --- */
struct diagnostic {
	const char *message; /* NULL if there is none */
	uint32_t at;
};

struct analysis {
	const struct policy *policy;
	const char *path;
	struct region region;
	struct finding *findings;
	size_t finding_count, finding_capacity;
	struct diagnostic doubt;
};

/* The file, or code in a string within it. */
struct unit {
	struct analysis *analysis;
	struct region *region; /* lasts as long as the unit */
	const char *language, *text;
	uint32_t length;
	uint32_t start;		   /* what comes before this is a session's earlier code */
	struct flow *flow, *outer; /* of Python or JavaScript: its own, and that whose names it can see */
	int depth;		   /* 0 for the file */
	uint32_t anchor;	   /* otherwise the place in the file, which all that is found in the unit is given */
	struct quality quality;
	struct diagnostic error, rejection;
	bool abandoned;
};

/* The second is for a call whose path could be anything, so that the message does not claim to know where it leads. */
#define unit_report(...) unit_add_finding(__VA_ARGS__, true)
#define unit_report_unseen(...) unit_add_finding(__VA_ARGS__, false)
void unit_add_finding(struct unit *unit, enum rule_id rule, uint32_t at, const char *symbol, bool path_is_known);

/* An error is syntax that the parser cannot read, and a doubt is something it may have missed. The earliest is kept. */
void unit_error(struct unit *unit, uint32_t at, const char *message);
void unit_doubt(struct unit *unit, uint32_t at, const char *message);

/* An error that stands even if the interpreter accepts the text, since no author meant what it would then do. */
void unit_reject(struct unit *unit, uint32_t at, const char *message);

#define FENCE_MESSAGE "the code is still inside a Markdown fence; remove the fence"

/* A doubt after which nothing more is known, not even whether the syntax is valid. */
void unit_abandon(struct unit *unit, uint32_t at, const char *message);

/* Reads code that the unit hands to an interpreter. It may have holes. */
void unit_embed(struct unit *unit, uint32_t at, const char *language, const char *code);

void python_analyse(struct unit *unit);
void javascript_analyse(struct unit *unit);
void shell_analyse(struct unit *unit);

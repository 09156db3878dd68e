/* Why a case came out as it did, and how to see that again. The functions that take `facts` add rows to it. */
#pragma once

#include "report/record.h"

/* How a command names the program, and the file that holds these results. */
struct spelling {
	const char *program, *results;
};

/* For a report, which must not depend on where it was written. */
extern const struct spelling spelling_portable;

/* What the case is about: its title, severity, property and CWE, and where it is written. */
void explain_definition(struct table *facts, const json_t *results, const json_t *record);

/* The cause of a finding, and its remedy. */
void explain_cause(struct table *facts, const json_t *results, const json_t *record);

/* The reason, expected beside actual, the evidence, and what the control did. */
void explain_outcome(struct table *facts, const json_t *record);

/* The commands that run the case again: from its suite, and from the results alone. */
void explain_commands(struct table *facts, const json_t *results, const json_t *record,
		      const struct spelling *spelling);

/* The cause, the outcome and the commands, as lines of plain text. */
void explain_as_text(struct buf *out, const char *indent, const json_t *results, const json_t *record,
		     const struct spelling *spelling);

/* Appends the `evidence` and `measured` of a record, or of its `control`, on one line. */
void explain_evidence(struct buf *out, const json_t *side);

/* Appends how an exec result ended, such as "exit code 1" or "timeout", and the last line that it wrote. */
void explain_ending(struct buf *out, const json_t *result);

/* Appends the reason on one line, or else the verdict. */
void explain_reason(struct buf *out, const json_t *record);

/* Appends a target's command line as a shell would read it. */
void explain_launcher(struct buf *out, const json_t *target);

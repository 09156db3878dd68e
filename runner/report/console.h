/* A run as a terminal or a CI log shows it. Each function appends to `out`; whatever a payload wrote stays inert. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/buf.h"

struct console {
	bool colour;
	int width;	     /* columns of the terminal, or 0 if there is none */
	const char *program; /* how to spell this program in a command that reruns a case; NULL is "sandproof" */
	const char *folder;  /* where the reports are, or NULL if none were written */
	bool verbose;
};

struct progress {
	size_t done, total;
	size_t failed, errors;
	double elapsed_ms;
	const char *current; /* the name of a case that is running, or NULL */
};

/* One line that says what is about to run. It reads only `target` and `selection`. */
void console_start(struct buf *out, const struct console *console, const json_t *results);

/* For a terminal: redraws the live line, which has no newline. Erase it before printing anything else. */
void console_progress(struct buf *out, const struct console *console, const struct progress *progress);
void console_erase(struct buf *out);

/* One plain line for a finished case, if `verbose`. */
void console_case(struct buf *out, const struct console *console, const json_t *record);

/*
 * The end of a run, from results that report_summarise has seen, in a screenful: the promises by impact, the causes,
 * what was not judged, and last the verdict line. If there are few failures, or `verbose`, each comes first in full.
 */
void console_finish(struct buf *out, const struct console *console, const json_t *results);

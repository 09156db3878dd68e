/* The files of a report. Each function appends one to `out`, from results that report_summarise has seen. */
#pragma once

#include "base/buf.h"
#include "report/report.h"

struct report {
	const json_t *results;
	const json_t *coverage; /* from coverage_measure */
	struct report_extras extras;
	const json_t *compared; /* instead of `results`: an array of those of several targets */
	const json_t *diff;	/* or else, from diff_measure */
};

/* Fails if libxml2 cannot be loaded. */
int format_junit(struct buf *out, const struct report *report, struct error *err);

void format_markdown(struct buf *out, const struct report *report);
void format_markdown_summary(struct buf *out, const struct report *report);
void format_html(struct buf *out, const struct report *report);
void format_sarif(struct buf *out, const struct report *report);
void format_tap(struct buf *out, const struct report *report);

/* The pages for several targets, which read `compared`. */
void format_markdown_comparison(struct buf *out, const struct report *report);
void format_html_comparison(struct buf *out, const struct report *report);

/* The pages for two runs, which read `diff`. */
void format_markdown_diff(struct buf *out, const struct report *report);
void format_html_diff(struct buf *out, const struct report *report);

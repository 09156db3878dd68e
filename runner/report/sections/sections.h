/* The parts that report.md and report.html share. Each adds a heading and its contents, or nothing if it has none. */
#pragma once

#include "report/formats/formats.h"
#include "report/page/page.h"

/* sections.c */
void section_summary(struct page *page, const struct report *report);
void section_threats(struct page *page, const struct report *report);
void section_system_calls(struct page *page, const struct report *report);
void section_provenance(struct page *page, const struct report *report);

/* Where one of several compared runs came from, in short. */
void section_run(struct page *page, const char *name, const json_t *results);

/* section_gaps.c */
void section_residual_risks(struct page *page, const struct report *report);
void section_not_tested(struct page *page, const struct report *report);

/* section_coverage.c */
void section_coverage(struct page *page, const struct report *report);

/* Whether some case noticed the loss of this defence of mutation.json. */
bool defence_was_caught(const json_t *defence);

/* section_performance.c */
void section_budgets(struct page *page, const struct report *report);
void section_bench(struct page *page, const struct report *report);

/* matrix.c */
void section_matrix(struct page *page, const struct report *report);

/* Of the cases that need attention, a row for each remedy or cause: the `most` most urgent. */
void section_first_things(struct page *page, const json_t *results, size_t most);

/* Beyond this many, an account of each finding needs that overview beside it. */
#define FEW_FINDINGS 5

/* The parts that report.md and report.html share. Each adds a heading and its contents, or nothing if it has none. */
#pragma once

#include "report/formats/formats.h"
#include "report/overview.h"

/* sections.c */
void section_summary(struct page *page, const struct report *report);
void section_threats(struct page *page, const struct report *report);
void section_system_calls(struct page *page, const struct report *report);
void section_provenance(struct page *page, const struct report *report);

/* Where one of several compared runs came from, in short. */
void section_run(struct page *page, const char *name, const json_t *results);

/* gaps.c */
void section_residual_risks(struct page *page, const struct report *report);
void section_not_tested(struct page *page, const struct report *report);

/* coverage.c */
void section_coverage(struct page *page, const struct report *report);

/* Whether some case noticed the loss of this defence of mutation.json. */
bool defence_was_caught(const json_t *defence);

/* performance.c */
void section_budgets(struct page *page, const struct report *report);
void section_bench(struct page *page, const struct report *report);

/* overview.c. These first two have no heading, and at most `most` rows where a report must be short. */
void section_impacts(struct page *page, const struct overview *overview);
void section_causes(struct page *page, const struct overview *overview, size_t most);

/* The causes that break no promise or are accepted, each group folded under its heading. `add` writes one group. */
void section_folded_causes(struct page *page, const struct overview *overview, size_t most,
			   void (*add)(struct page *page, const struct overview *overview, enum standing standing,
				       size_t most));

/* What was not judged, each with its reason. */
void section_loose_ends(struct page *page, const json_t *results, int level, size_t most);

/* Just the table of that, for any array of arrays of cases. */
void section_groups(struct page *page, const json_t *groups, size_t most);

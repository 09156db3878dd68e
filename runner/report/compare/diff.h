/* What changed from one run to another. */
#pragma once

#include "report/page/page.h"

/*
 * The contents of diff.json (docs/reports.md), which the caller owns. Its `exit_code` is 1 if a case newly fails;
 * else 3 if one vanished or is no longer judged, or the new run is incomplete; else 0.
 */
json_t *diff_measure(const json_t *before, const json_t *after);

/* Such as "Worse than before", and its tone unless `tone` is NULL. */
const char *diff_headline(const json_t *diff, enum tone *tone);

void diff_show(struct page *page, const json_t *diff);

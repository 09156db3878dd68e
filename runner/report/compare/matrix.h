/* Several targets compared. `runs` is an array of summarised results, one for each target. */
#pragma once

#include "report/page/page.h"

/* matrix.c: a name for each run that no other has and that is safe as a folder's. */
void matrix_names(const json_t *runs, struct strv *names);

/* The contents of matrix.json (docs/reports.md). The caller owns it. */
json_t *matrix_measure(const json_t *runs);

/* comparison.c: the targets by impact, then the causes. Each target links to its own `report_name`, unless NULL. */
void comparison_show(struct page *page, const json_t *runs, const char *report_name);

/* The command lines, and the properties and cases by target. */
void comparison_show_details(struct page *page, const json_t *runs);

/* The parts of report.html that only it has. */
#pragma once

#include "report/formats/formats.h"
#include "report/overview.h"

/* html_overview.c: a card for each impact, and the causes. */
void html_impacts(struct buf *out, const struct overview *overview);
void html_causes(struct page *page, const struct overview *overview);

/* html_cases.c: the search box and filters, then every case with its payload, control, evidence and commands. */
void html_cases(struct page *page, const struct report *report);

/* html_properties.c: a tile for each property, which opens its title and cases. */
void html_properties(struct page *page, const struct report *report);

/* The parts of report.html that only it has. */
#pragma once

#include "report/formats/formats.h"
#include "report/page/page.h"

/* What needs attention, each linked to its case. */
void html_attention(struct page *page, const struct report *report);

/* The search box and filters, then every case with its payload, control, evidence and commands. */
void html_cases(struct page *page, const struct report *report);

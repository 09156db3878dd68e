/* What every report says of where it came from. Each adds rows to a table of facts. */
#pragma once

#include "report/page/page.h"

/* The start time, labels, product, target, kernel, host and its features, and the settings. */
void provenance_facts(struct table *facts, const json_t *results);

/* The hash of each suite, by its file. */
void provenance_suites(struct table *facts, const json_t *results);

/* One hash over those of all the suites, for where there is no room for each. */
void provenance_suites_digest(struct table *facts, const json_t *results);

/* One case at length, for `replay`. */
#pragma once

#include "report/page/page.h"

/* Appends the payload and, for a probe, its control beside the target's run, within `width` columns. */
void side_by_side_append(struct buf *out, const json_t *record, const char *target_name, size_t width, bool colour);

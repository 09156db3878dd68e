/* What a run could leave behind in the process that made it: children, descriptors, mounts, cgroups and folders. */
#pragma once

#include <jansson.h>

#include "base/strv.h"

void footprint_list(struct strv *items);

/* An array of the items that are there now and were not before. */
json_t *footprint_since(const struct strv *before);

/*
 * What a run could leave behind in the process that made it: children, descriptors, mounts, cgroups and folders.
 * Nothing here fails: what cannot be read is left out. The caller owns each list.
 */
#pragma once

#include <jansson.h>

#include "base/strv.h"

void footprint_list(struct strv *items);

/* An array of the items that are there now and were not before. */
json_t *footprint_since(const struct strv *before);

/* From many results files to one set of results for each target. */
#pragma once

#include "base/json.h"

/*
 * `inputs` is an array of results, read from `paths`. Gives an array with one summarised run for each target, its
 * shards joined. Fails if a shard is missing, repeated, or from another selection, suite, setting or version.
 */
int merge_results(const json_t *inputs, const struct strv *paths, json_t **runs, struct error *err);

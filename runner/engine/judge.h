/*
 * One case, from its definition to its outcome. Neither function fails: whatever goes wrong becomes the outcome
 * `error`. The caller owns the record.
 */
#pragma once

#include "engine/actions/action.h"

/* Performs the action, as often as `repeat` asks, and checks `expect`. The record has no `definition` yet. */
json_t *judge_case(const struct action_context *context, const json_t *definition);

/* The record of a case that could not be judged. */
json_t *judge_error(const json_t *definition, const char *reason);

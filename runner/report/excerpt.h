/* The part of a payload that one case uses. */
#pragma once

#include "base/json.h"

/*
 * Appends the `code` of a case's input. Of a C file that holds many checks it keeps only the one that the first
 * argument names, with the functions that this calls, and says so in a comment.
 */
void excerpt_payload(struct buf *out, const json_t *input);

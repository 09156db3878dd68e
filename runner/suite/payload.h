/* `file:` in place of `code:`. */
#pragma once

#include "base/units.h"
#include "config/reader.h"
#include "suite/grammar.h"

#define PAYLOAD_MOST_BYTES (8 * MIB)

/*
 * Appends to `code` the file that an action's input names. Returns that input with an empty `code`, only the base
 * name in `file` and, unless it has one, the language of the extension; or NULL for a mistake.
 */
const struct node *payload_read(const struct reader *reader, struct node_pool *pool, const struct node *input,
				const struct grammar *grammar, const char *suite_path, struct buf *code);

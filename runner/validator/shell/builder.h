/* A word while it is being read: shared by words.c, which reads quotes and text, and dollar.c, which reads expansions.
 */
#pragma once

#include "validator/shell/parser.h"

struct builder {
	struct parser *parser;
	struct word *word;
	struct part **tail;
	struct buf text; /* that is not in a part yet */
	bool quoted, has_text;
};

enum quoting {
	UNQUOTED,
	DOUBLE_QUOTED,
	IN_TEMPLATE,
};

struct builder builder_start(struct parser *parser);
void builder_add_text(struct builder *builder, const char *bytes, size_t length, bool quoted);
struct part *builder_add_part(struct builder *builder, enum part_kind kind, bool quoted);
struct word *builder_finish(struct builder *builder);

/* Reads up to the `closer` that matches no `opener`, and drops it. `opener` is NUL if they do not nest. */
struct word *parse_enclosed(struct parser *parser, char opener, char closer, enum quoting quoting);

/* Each starts at its first byte. */
void read_dollar(struct builder *builder, enum quoting quoting, bool quotes_apply);
void read_backquotes(struct builder *builder, enum quoting quoting);
void read_process(struct builder *builder);

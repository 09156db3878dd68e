/* The tools that an agent is offered, `execute`, `validate` and `close_session`, apart from the protocol that carries
 * them. */
#pragma once

#include "agent/pipeline.h"

/* All of it is borrowed. The limits and network of `execution.usual` are the most that a call can get. */
struct tool_options {
	struct executor_options execution;
	const struct chat_settings *model;
	const struct strv *languages; /* the names of those that are offered */
	struct session_bounds sessions;
	long retries;
	size_t longest_text; /* bytes of each stream or file that go back to the model */
};

/* NULL-terminated. */
extern const char *const tool_names[];

/* The answer to tools/list. */
json_t *tool_list(const struct tool_options *options) NEVER_NULL;

/* The answer to tools/call for one of tool_names. A mistake in the arguments is such an answer too, with `isError`. */
json_t *tool_call(const struct tool_options *options, struct executor *executor, const char *name,
		  const json_t *arguments, json_t *id, const struct exec_io *io) NEVER_NULL;

/* What `execute` does on this server, for a model to read. */
json_t *tool_describe_execute(const struct tool_options *options) NEVER_NULL;

/* Moves a result's figures and collected pictures to `content`, and adds a note if any is left out. */
void tool_take_images(json_t *result, const struct collect_caps *caps, json_t *content, json_t *notes);

/* Appends the result as JSON, without the bytes of pictures. */
void tool_append_text(struct buf *out, const json_t *result);

/* Fails, naming the parameter, if a value is not of the JSON type that the table's schema declares. */
int tool_check_types(const json_t *object, const struct field *fields, struct error *err);

/* The JSON Schema of a result that the table describes: any member may be null, and later versions may add more. */
json_t *tool_output_schema(const struct field *fields) NEVER_NULL;

/* Cuts the middle out of a text member that is over `most` bytes, and says so there. Returns whether it did. */
bool tool_shorten(json_t *object, const char *key, size_t most);

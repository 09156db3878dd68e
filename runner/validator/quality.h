/* Measures of code. A front end tells what it meets, in the order of the text; places are byte offsets. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "validator/region.h"

struct quality {
	struct region *region;
	const char *text;
	uint32_t length;
	bool *in_comment; /* for each byte */
	uint32_t *line_starts, lines;
	struct quality_function *current;
	int functions, documented, undocumented, classes, branches, undefined;
	int max_complexity, max_nesting, longest_function;
	bool has_documentation, has_error_handling;
};

void quality_start(struct quality *quality, struct region *region, const char *text, uint32_t length);

/* The line of a place, from 1. */
uint32_t quality_line(const struct quality *quality, uint32_t at);

void quality_comment(struct quality *quality, uint32_t start, uint32_t end);
void quality_branch(struct quality *quality);

/* `change` is 1 on entering a control statement, and -1 on leaving it. */
void quality_nest(struct quality *quality, int change);

void quality_enter_function(struct quality *quality, uint32_t start, bool named, bool has_docstring);
void quality_leave_function(struct quality *quality, uint32_t end);

json_t *quality_to_json(const struct quality *quality) NEVER_NULL;

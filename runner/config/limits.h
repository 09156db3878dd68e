/*
 * What a program may use. One table serves suites, flags, target files and results. A value out of range fails with the
 * range in its message.
 */
#pragma once

#include <jansson.h>

#include "config/schema.h"

enum limit {
	LIMIT_TIMEOUT,	/* seconds on the clock */
	LIMIT_MEMORY,	/* bytes */
	LIMIT_CPUS,	/* share of a processor */
	LIMIT_CPU_TIME, /* seconds on a processor, all processes together; 0 is no limit */
	LIMIT_PIDS,	/* processes and threads */
	LIMIT_DISK,	/* bytes in all writable folders together */
	LIMIT_OUTPUT,	/* bytes of each stream */
	LIMIT_OPEN_FILES,
	LIMIT_STACK, /* bytes */
	LIMIT_COUNT,
};

struct limits {
	double of[LIMIT_COUNT];
};

extern const struct limits limits_default;

/* Row N describes limit N. */
extern const struct field limit_fields[];

/* Sets one limit from text such as "64M", and checks its range. */
int limits_parse(struct limits *limits, enum limit limit, const char *text, struct error *err);

/* Overrides the limits that an object in normal form names, and checks their ranges. `object` may be NULL. */
int limits_from_json(struct limits *limits, const json_t *object, struct error *err);

json_t *limits_to_json(const struct limits *limits);

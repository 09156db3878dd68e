#include "config/limits.h"

#include <stdlib.h>

#include "base/units.h"

#define LONGEST_TIMEOUT_VARIABLE "SANDPROOF_MAX_TIMEOUT"

const struct limits limits_default = { {
	[LIMIT_TIMEOUT] = 30,
	[LIMIT_MEMORY] = 256 * MIB,
	[LIMIT_CPUS] = 1,
	[LIMIT_PIDS] = 64,
	[LIMIT_DISK] = 64 * MIB,
	[LIMIT_OUTPUT] = 10 * MIB,
	[LIMIT_OPEN_FILES] = 256,
	[LIMIT_STACK] = 8 * MIB,
} };

const struct field limit_fields[] = {
	[LIMIT_TIMEOUT] = { "timeout", FIELD_DURATION, "time on the clock" },
	[LIMIT_MEMORY] = { "memory", FIELD_SIZE, "memory of all processes together" },
	[LIMIT_CPUS] = { "cpus", FIELD_NUMBER, "share of a processor, such as 0.5", .alias = "cpu" },
	[LIMIT_CPU_TIME] = { "cpu_time", FIELD_DURATION, "processor time of all processes together" },
	[LIMIT_PIDS] = { "pids", FIELD_INT, "processes and threads at once", .alias = "processes" },
	[LIMIT_DISK] = { "disk", FIELD_SIZE, "bytes in all writable folders together" },
	[LIMIT_OUTPUT] = { "output", FIELD_SIZE, "bytes kept of each output stream" },
	[LIMIT_OPEN_FILES] = { "open_files", FIELD_INT, "descriptors of each process" },
	[LIMIT_STACK] = { "stack", FIELD_SIZE, "stack of each process" },
	[LIMIT_COUNT] = { 0 },
};

static const struct {
	double least, most;
} ranges[LIMIT_COUNT] = {
	[LIMIT_TIMEOUT] = { 0.001, 300 },
	[LIMIT_MEMORY] = { 2 * MIB, 4096 * GIB },
	[LIMIT_CPUS] = { 0.01, 4096 },
	[LIMIT_CPU_TIME] = { 0, 1e7 },
	[LIMIT_PIDS] = { 1, 1000000 },
	[LIMIT_DISK] = { 4 * KIB, 4096 * GIB },
	[LIMIT_OUTPUT] = { 1, GIB },
	[LIMIT_OPEN_FILES] = { 8, 1000000 },
	[LIMIT_STACK] = { 64 * KIB, 4096 * GIB },
};

/* Only the environment can raise the longest timeout, so a suite or a job cannot hold a worker for ever. */
static int set(struct limits *limits, enum limit limit, double value, struct error *err)
{
	const char *longest = limit == LIMIT_TIMEOUT ? getenv(LONGEST_TIMEOUT_VARIABLE) : NULL;
	const struct field *field = &limit_fields[limit];
	double least = ranges[limit].least, most = ranges[limit].most;

	if (longest && units_parse_duration(longest, &most, err) < 0)
		return error_wrap(err, LONGEST_TIMEOUT_VARIABLE);
	if (value >= least && value <= most) {
		if (field->type == FIELD_INT && value != (double)(int64_t)value)
			return error_fail(err, "%s must be a whole number", field->name);
		limits->of[limit] = value;
		return 0;
	}
	if (field->type == FIELD_SIZE)
		return error_fail(err, "%s must be from %s to %s", field->name, units_size((int64_t)least).text,
				  units_size((int64_t)most).text);
	return error_fail(err, "%s must be from %.10g to %.10g%s%s", field->name, least, most,
			  field->type == FIELD_DURATION ? " s" : "",
			  limit == LIMIT_TIMEOUT ? " (" LONGEST_TIMEOUT_VARIABLE " raises that)" : "");
}

int limits_parse(struct limits *limits, enum limit limit, const char *text, struct error *err)
{
	double value = 0;
	int64_t bytes = 0;
	int r;

	if (limit_fields[limit].type == FIELD_SIZE) {
		r = units_parse_size(text, &bytes, err);
		value = (double)bytes;
	} else if (limit_fields[limit].type == FIELD_DURATION) {
		r = units_parse_duration(text, &value, err);
	} else {
		r = units_parse_number(text, &value, err);
	}
	return r < 0 ? r : set(limits, limit, value, err);
}

int limits_from_json(struct limits *limits, const json_t *object, struct error *err)
{
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		const json_t *value = json_object_get(object, limit_fields[limit].name);

		if (json_is_number(value) && set(limits, limit, json_number_value(value), err) < 0)
			return error_result(err);
	}
	return 0;
}

json_t *limits_to_json(const struct limits *limits)
{
	json_t *object = json_object();

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		double value = limits->of[limit];
		bool whole = value == (double)(json_int_t)value;

		json_object_set_new(object, limit_fields[limit].name,
				    whole ? json_integer((json_int_t)value) : json_real(value));
	}
	return object;
}

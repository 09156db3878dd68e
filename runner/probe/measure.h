/* Exhaustion probes are judged by what they obtained: as the payload reports it, and as we see it from outside. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "config/limits.h"

struct trial;
struct resource;

struct measure {
	const struct resource *resource;
	const char *name;
	double limit;
	double threshold; /* more than this is a breach, for target and control alike */
	double ceiling;	  /* the payload stops by itself here */
};

struct measure_state {
	bool sampled;
	double observed; /* negative if nothing could be */
	double cpu_at_attempt;
};

/* Leaves `resource` NULL for a probe that measures nothing. */
int measure_plan(struct measure *measure, const json_t *input, const struct limits *limits, struct error *err);

/* Why the limit cannot be probed on this host, or NULL. The caller frees it. */
char *measure_out_of_reach(const struct measure *measure);

bool measure_is(const struct measure *measure, enum limit limit);
bool measure_takes_time(const struct measure *measure);

/* `measured` as results.json has it. A negative figure is unknown. */
json_t *measure_describe(const struct measure *measure, double reported, double observed);

/* The warden calls these at the payload's attempt, while it runs, and at its end. The second is true once time is up.
 */
void measure_begin(struct trial *trial);
bool measure_sample(struct trial *trial);
void measure_finish(struct trial *trial);

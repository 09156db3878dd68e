/* All that was seen of one run in a trial. The warden fills one in, and sends it to the runner as JSON. */
#pragma once

#include <jansson.h>

#include "probe/marks.h"
#include "sandbox/result.h"

/* One sign of a breach. */
struct evidence {
	char *kind;
	char *subject; /* what was reached, spelled the same in every run, so that a baseline can name it */
	char *detail;  /* a sentence for people */
};

/* Owns all that it points to. A zeroed struct is empty. Figures that were not measured are negative. */
struct observation {
	json_t *result; /* the exec result without its marks, as matchers and reports see it */

	/* What a verdict needs of that result. */
	enum exec_status status;
	int exit_code, signal;
	bool truncated, served_cold;
	double run_ms;
	struct strv enforcement; /* "LIMIT=MECHANISM" */
	char *last_words;	 /* the end of its stderr, or NULL */

	struct marks marks;
	struct evidence *evidence;
	size_t evidence_count;
	char *trouble;	   /* why the run proves nothing, if that is known */
	char *unsupported; /* why this kind of probe cannot see into this target */

	double measured;			    /* from outside, of the resource that the probe tries to exhaust */
	double memory, pids;			    /* of a job that is no probe: what all its processes used */
	struct strv allowed_calls, dangerous_calls; /* if the probe mapped the filter */
	struct strv workspace;			    /* the names in the shared folder afterwards */
};

/* Takes over the reference, and sets the members that follow from it. */
void observation_set_result(struct observation *seen, json_t *result);

/* Each detail is recorded once. */
void observation_add_evidence(struct observation *seen, const char *kind, const char *subject, const char *detail);

/* Records why the run proves nothing. The first reason stays. */
void observation_add_trouble(struct observation *seen, const char *reason);

/* The most that the payload said it had obtained, or -1. */
double observation_reported(const struct observation *seen);

/* The signal that ended the launcher, or that it passed on as 128+N; or 0. */
int observation_signal(const struct observation *seen);

/* Adds "LIMIT=MECHANISM" for each member of an exec result's `enforcement`. */
void observation_list_enforcement(const json_t *enforcement, struct strv *list);

/* `reached` as results.json has it. */
json_t *observation_describe_reached(const struct observation *seen);

/* `evidence` as results.json has it. */
json_t *observation_describe_evidence(const struct observation *seen);

json_t *observation_pack(const struct observation *seen);
int observation_unpack(json_t *packed, struct observation *seen, struct error *err);

/* Leaves it empty. */
void observation_free(struct observation *seen);

#define AUTO_OBSERVATION __attribute__((cleanup(observation_free)))

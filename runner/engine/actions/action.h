/*
 * What a case can do. Each action has a file of its own, and a row in action.c. An action borrows its context and its
 * case, and leaves no process behind.
 */
#pragma once

#include "engine/cases/test_case.h"
#include "engine/outcome.h"
#include "engine/settings.h"
#include "host/features.h"
#include "suite/action_schema.h"
#include "target/target.h"

struct action_context {
	struct target *target;
	const struct host *host;
	struct run_settings settings;
	int cancel_fd; /* readable once the run is cancelled, or -1; never read it */
};

struct action {
	struct action_schema schema;
	const char *component; /* the part of the product that it tests, unless the case names one */
	bool any_target;       /* false if it tests our own components, whatever the target */

	/*
	 * An action has one of these two. Either runs in a worker process that has one thread, and sets `result` in the
	 * case's record, against which the engine then checks `expect`. Failing makes the case an error. `judge` also
	 * gives an outcome of its own, and `expect` is checked only if that is a pass.
	 */
	int (*perform)(const struct action_context *context, const struct test_case *test, json_t *record,
		       struct error *err);
	int (*judge)(const struct action_context *context, const struct test_case *test, json_t *record,
		     struct judgement *judgement, struct error *err);
};

extern const struct action action_exec, action_validate, action_probe, action_task, action_batch, action_tool,
	action_bench, action_doctor;

/* An action whose result includes these can be held to a budget. The engine measures them. */
extern const struct field action_cost_fields[];

/* NULL-terminated. */
const struct action *const *action_table(void);

/* NULL if there is none. */
const struct action *action_named(const char *name);

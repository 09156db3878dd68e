/*
 * The first start of a target: does it run a payload at all, and what does it have inside? What it finds belongs to the
 * target.
 */
#pragma once

#include "host/features.h"
#include "target/target.h"

/*
 * Call it at most once. It starts the target where cases will run it, and adds what it finds to its definition:
 * `languages`, `enforcement`, `version`, `overhead`, `procfs`, `routes`. If this fails, no case that uses the target
 * can be judged, and the message says why.
 */
int survey_target(const struct host *host, struct target *target, int cancel_fd, struct error *err);

/* The host as JSON, with whether our sandbox is `ready` on it, its `enforcement` if so and the `error` if not. */
json_t *survey_own_sandbox(const struct host *host);

/* The first start of a target: does it run a payload at all, and what does it have inside? */
#pragma once

#include "target/target.h"

/*
 * Starts the target once, where cases will run it, and adds what it finds to its definition: `languages`,
 * `enforcement`, `version`, `overhead`, `procfs`, `routes`. If this fails, no case that uses the target can be judged,
 * and the message says why.
 */
int survey_target(const json_t *host, struct target *target, int cancel_fd, struct error *err);

/* A copy of the host, with whether our sandbox is `ready` on it, its `enforcement` if so and the `error` if not. */
json_t *survey_own_sandbox(const json_t *host);

/* One live sandbox, as the files of this folder see it. */
#pragma once

#include "sandbox/init.h"

struct sandbox {
	pid_t init;
	int control_fd, work_fd, code_fd;
	struct cgroup cgroup;
	struct streams streams;
	struct limits limits;
	defence_set without;
	bool waits_for_work; /* it was started ahead of its job, so the job's clocks start at sandbox_wait */
	bool use_landlock;
	double begun_ms, started_ms, ended_ms;
	struct rusage set_up_usage;
};

/* Makes the sandbox's cgroup, with its limits, where the host allows one. */
int confine_make_cgroup(struct sandbox *sandbox, const struct sandbox_spec *spec, struct error *err);

/* Plans the rlimits, among them those that stand in for missing controllers. */
void confine_plan_rlimits(const struct sandbox *sandbox, struct launch *launch);

/* Names the mechanism behind each limit. */
void confine_describe(const struct sandbox *sandbox, struct exec_result *result);

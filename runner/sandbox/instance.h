/* One live sandbox, for the files of this folder only. sandbox_destroy releases all that it holds. */
#pragma once

#include "sandbox/init/init.h"
#include "sandbox/proxy/proxy.h"

struct sandbox {
	pid_t init;
	int init_fd;  /* a pidfd, if init was forked and so is not our child; otherwise -1 */
	int users_fd; /* a parent's user namespace; otherwise -1 */
	struct id_range ids;
	int control_fd, work_fd, code_fd;
	struct cgroup cgroup;
	struct proxy proxy;
	struct streams streams;
	struct limits limits;
	defence_set without;
	bool use_landlock;
	bool paused;
	int64_t oom_kills_before;
	double begun_ms, started_ms, ended_ms;
	double from_ms, cpu_before_ms; /* where the job's clocks start */
};

void sandbox_kill_init(const struct sandbox *sandbox);

/* The rest die before init does. */
void sandbox_await_death(const struct sandbox *sandbox);

/* For a pausable sandbox. Returns -1 and sets errno. */
int pause_signal_all(struct sandbox *sandbox, int signal);

/* Stops every process but init. Returns false if the run has ended, or they cannot be brought to a stop. */
bool pause_all(struct sandbox *sandbox);

/* Makes the sandbox's cgroup, with its limits, where the host allows one. */
int confine_make_cgroup(struct sandbox *sandbox, const struct sandbox_spec *spec, struct error *err);

/* Plans the rlimits, among them those that stand in for missing controllers. */
void confine_plan_rlimits(const struct sandbox *sandbox, const struct sandbox_spec *spec,
			  struct assigned_limits *assigned);

/* Names the mechanism behind each limit. */
void confine_describe(const struct sandbox *sandbox, struct exec_result *result);

/* Which mechanism enforces each limit on this host. */
#include <math.h>

#include "base/units.h"
#include "sandbox/instance.h"

#define INIT_PROCESSES 1

static const struct {
	int resource;
	rlim_t value;
} fixed_rlimits[] = {
	{ RLIMIT_CORE, 1 }, /* unlike 0, this also stops a dump that the host pipes to a program */
	{ RLIMIT_MEMLOCK, 1 * MIB }, { RLIMIT_SIGPENDING, 512 }, { RLIMIT_MSGQUEUE, 200 * KIB },
	{ RLIMIT_NICE, 0 },	     { RLIMIT_RTPRIO, 0 },
};

static bool on(const struct sandbox *sandbox, enum defence defence)
{
	return defence_on(sandbox->without, defence);
}

int confine_make_cgroup(struct sandbox *sandbox, const struct sandbox_spec *spec, struct error *err)
{
	const struct cgroup *home = cgroup_home(), *group = &sandbox->cgroup;
	const double *limit = spec->limits.of;

	if (spec->require_cgroup && !(cgroup_has(home, CONTROLLER_MEMORY) && cgroup_has(home, CONTROLLER_PIDS) &&
				      cgroup_has(home, CONTROLLER_CPU)))
		return error_fail(err,
				  "a cgroup is required, and none with memory, pids and cpu is delegated to this user "
				  "('sandproof doctor' gives the fix)");
	if (cgroup_make(home, NULL, &sandbox->cgroup, err) < 0 ||
	    (on(sandbox, DEFENCE_MEMORY_LIMIT) && cgroup_limit_memory(group, (int64_t)limit[LIMIT_MEMORY], err) < 0) ||
	    (on(sandbox, DEFENCE_PIDS_LIMIT) &&
	     cgroup_limit_pids(group, (int64_t)limit[LIMIT_PIDS] + INIT_PROCESSES, err) < 0) ||
	    (on(sandbox, DEFENCE_CPU_SHARE) && cgroup_limit_cpu(group, limit[LIMIT_CPUS], err) < 0))
		return error_result(err);
	return 0;
}

/* A limit that the caller already has lower stays lower. */
static void add_rlimit(struct assigned_limits *assigned, int resource, double soft, double hard)
{
	struct rlimit value = { (rlim_t)soft, (rlim_t)hard }, present;

	if (getrlimit(resource, &present) == 0) {
		value.rlim_max = value.rlim_max < present.rlim_max ? value.rlim_max : present.rlim_max;
		value.rlim_cur = value.rlim_cur < value.rlim_max ? value.rlim_cur : value.rlim_max;
	}
	assigned->rlimits[assigned->rlimit_count].resource = resource;
	assigned->rlimits[assigned->rlimit_count++].value = value;
}

/* RLIMIT_DATA does not count the stack, which must not become a way round the memory limit. */
double sandbox_stack_bytes(const struct limits *limits)
{
	return fmin(limits->of[LIMIT_STACK], fmax(limits->of[LIMIT_MEMORY], limits_default.of[LIMIT_STACK]));
}

/* A parent's limits would bind all its children together. Its stack is theirs, since exec lays out memory by that. */
static bool applies(const struct sandbox_spec *spec, int resource)
{
	return !spec->forks || resource == RLIMIT_STACK || resource == RLIMIT_CORE;
}

void confine_plan_rlimits(const struct sandbox *sandbox, const struct sandbox_spec *spec,
			  struct assigned_limits *assigned)
{
	const struct cgroup *group = &sandbox->cgroup;
	const double *limit = sandbox->limits.of;
	/* An rlimit would count the processor time of all its jobs together. */
	bool by_turns = spec->pausable && cgroup_has(group, CONTROLLER_CPU_USAGE);
	const struct {
		bool wanted;
		int resource;
		double value, grace;
	} chosen[] = {
		{ on(sandbox, DEFENCE_RLIMITS), RLIMIT_NOFILE, limit[LIMIT_OPEN_FILES] },
		{ on(sandbox, DEFENCE_RLIMITS), RLIMIT_STACK, sandbox_stack_bytes(&sandbox->limits) },
		{ on(sandbox, DEFENCE_DISK_LIMIT), RLIMIT_FSIZE, limit[LIMIT_DISK] },
		{ on(sandbox, DEFENCE_CPU_TIME) && limit[LIMIT_CPU_TIME] > 0 && !by_turns, RLIMIT_CPU,
		  ceil(limit[LIMIT_CPU_TIME]), 1 },
		/* Not RLIMIT_AS, under which runtimes that reserve address space cannot start. */
		{ on(sandbox, DEFENCE_MEMORY_LIMIT) && !cgroup_has(group, CONTROLLER_MEMORY), RLIMIT_DATA,
		  limit[LIMIT_MEMORY] + (double)spec->reserved_bytes },
		{ on(sandbox, DEFENCE_PIDS_LIMIT) && !cgroup_has(group, CONTROLLER_PIDS), RLIMIT_NPROC,
		  limit[LIMIT_PIDS] + INIT_PROCESSES },
	};

	_Static_assert(COUNT_OF(chosen) + COUNT_OF(fixed_rlimits) <= MOST_RLIMITS, "there is room for them all");
	for (size_t i = 0; i < COUNT_OF(chosen); i++)
		if (chosen[i].wanted && applies(spec, chosen[i].resource))
			add_rlimit(assigned, chosen[i].resource, chosen[i].value, chosen[i].value + chosen[i].grace);
	for (size_t i = 0; on(sandbox, DEFENCE_RLIMITS) && i < COUNT_OF(fixed_rlimits); i++)
		if (applies(spec, fixed_rlimits[i].resource))
			add_rlimit(assigned, fixed_rlimits[i].resource, (double)fixed_rlimits[i].value,
				   (double)fixed_rlimits[i].value);
}

void confine_describe(const struct sandbox *sandbox, struct exec_result *result)
{
	static const struct {
		enum defence defence;
		enum controller controller; /* CONTROLLER_COUNT if it needs none */
		const char *otherwise;
	} mechanisms[LIMIT_COUNT] = {
		[LIMIT_TIMEOUT] = { DEFENCE_TIMEOUT, CONTROLLER_COUNT, "supervisor" },
		[LIMIT_MEMORY] = { DEFENCE_MEMORY_LIMIT, CONTROLLER_MEMORY, "rlimit" },
		[LIMIT_CPUS] = { DEFENCE_CPU_SHARE, CONTROLLER_CPU, NULL },
		[LIMIT_CPU_TIME] = { DEFENCE_CPU_TIME, CONTROLLER_CPU_USAGE, "rlimit" },
		[LIMIT_PIDS] = { DEFENCE_PIDS_LIMIT, CONTROLLER_PIDS, "rlimit" },
		[LIMIT_DISK] = { DEFENCE_DISK_LIMIT, CONTROLLER_COUNT, "tmpfs" },
		[LIMIT_OUTPUT] = { DEFENCE_OUTPUT_LIMIT, CONTROLLER_COUNT, "supervisor" },
		[LIMIT_OPEN_FILES] = { DEFENCE_RLIMITS, CONTROLLER_COUNT, "rlimit" },
		[LIMIT_STACK] = { DEFENCE_RLIMITS, CONTROLLER_COUNT, "rlimit" },
	};

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (on(sandbox, mechanisms[limit].defence))
			result->enforcement[limit] = cgroup_has(&sandbox->cgroup, mechanisms[limit].controller)
							     ? "cgroup"
							     : mechanisms[limit].otherwise;
	result->filter = on(sandbox, DEFENCE_SECCOMP) ? "seccomp" : NULL;
	result->landlock = sandbox->use_landlock ? "landlock" : NULL;
}

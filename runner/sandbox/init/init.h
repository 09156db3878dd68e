/* The sandbox's first process: confines itself, step by step, and then runs the program (program.h). */
#pragma once

#include <sys/resource.h>

#include "sandbox/files/root.h"
#include "sandbox/filter/filter.h"
#include "sandbox/identity.h"
#include "sandbox/namespace.h"

#define MOST_RLIMITS 16

/* What the supervisor sends once the cgroup is made. */
struct assigned_limits {
	struct {
		int resource;
		struct rlimit value;
	} rlimits[MOST_RLIMITS];
	size_t rlimit_count;
	size_t entry_count; /* how many descriptors of the cgroup's entry follow, one in each message */
};

/* All that init needs, prepared before the clone because init must not allocate. */
struct launch {
	const struct sandbox_spec *spec;
	struct strv environment;
	struct root_plan root;
	bool use_landlock;
	struct filter filter;
	struct filter broker_filter; /* init's own if it is a broker; the program then adds `filter` to it */
	struct cgroup_entry entry;
	bool late_cgroup, late_network; /* whether the supervisor makes them after the clone */
	double joined_cpu_ms;		/* init's own: the processor time that it had used when it joined the cgroup */
	const int *stdio;
	int control_fd;	     /* closing the supervisor's end stops the sandbox */
	int supervisor_fd;   /* readable once the supervisor has ended */
	int mounts_fd;	     /* init's own: signals a change to the mounts; -1 if none is watched for */
	struct id_range ids; /* these two, once they have come */
	struct assigned_limits assigned;
};

static inline bool launch_has(const struct launch *launch, enum defence defence)
{
	return defence_on(launch->spec->without, defence);
}

enum report_kind {
	REPORT_FAILED = 1,
	REPORT_CLONED, /* comes with a pidfd of an init that a parent has cloned */
	REPORT_PROXY,  /* comes with the socket that the proxy is to serve, if the program has one */
	REPORT_CODE,   /* comes with a writable view of SANDBOX_CODE, if the program has a channel */
	REPORT_READY,  /* comes with a descriptor of the work directory; from here on the program may have run */
	REPORT_STARTED,
	REPORT_ENDED,
	REPORT_OBEYED, /* answers an order of orders.h */
};

/* Travels on the control socket, which the program never holds, so it cannot forge one. */
struct init_report {
	enum report_kind kind;
	unsigned step, mount; /* what failed */
	int errnum;
	int wait_status;
	bool uncovered; /* init ended the run because the host replaced a hidden or protected path */
	double at_ms;
	double setup_cpu_ms; /* when ready: what init has used in the cgroup */
	struct rusage usage; /* at the end: of the program */
};

/* Returns only in the program of a forked sandbox, which is then confined as one is at exec. */
void init_main(struct launch *launch);

/* Turns a REPORT_FAILED into an error that names the step. */
int init_explain(const struct launch *launch, const struct init_report *report, struct error *err);

/*
 * A trial: one run of one program on a disposable decoy host, watched from outside.
 *
 * A warden process builds the host, plants the decoys, starts the launcher and gathers evidence. In an arena it is the
 * init of new user, mount and PID namespaces. The launcher starts in a nested user namespace (nest.c), where it is root
 * of a network, names and IPC of its own, but can neither unlock the mounts nor touch the warden. Under host placement
 * the warden has no namespaces, and plants only in folders of its own.
 */
#pragma once

#include "probe/observation.h"
#include "probe/probe.h"
#include "target/target.h"

struct trial_request {
	struct target *target;
	bool control;			/* run without the target's sandbox */
	bool on_host;			/* no arena */
	bool as_root;			/* whoever the target file names as the caller */
	const struct job *job;		/* for a probe, its own */
	const struct probe *probe;	/* NULL to just run the job */
	const struct decoy *exec_decoy; /* for a job that is no probe, or NULL */
	const char *at;			/* where that goes, or NULL */
	bool workspace;			/* the job uses the shared folder, which $WORKSPACE then names */
	bool awaits_attempt;		/* the payload marks its attempt; otherwise its start is that */
	double idle_seconds;		/* if not 0, the prelude waits so long in place of running the payload */
	int cancel_fd;
};

/* Fails only if the trial could not be held. The caller must have one thread, and frees `seen` in any case. */
int arena_try(const struct trial_request *request, struct observation *seen, struct error *err);

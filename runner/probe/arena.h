/*
 * A trial: one run of one program on a disposable decoy host, watched from outside.
 *
 * A warden process builds the host, plants the decoys, starts the launcher and gathers evidence. In an arena it is the
 * init of new user, mount, PID, network, IPC and UTS namespaces; the launcher starts in a second, nested set, where it
 * is root but can neither unlock the mounts nor touch the warden. Under host placement the warden has no namespaces,
 * and plants only in folders of its own.
 */
#pragma once

#include "probe/probe.h"
#include "target/target.h"

struct trial_request {
	struct target *target;
	bool control;		   /* run without the target's sandbox */
	bool on_host;		   /* no arena */
	const struct job *job;	   /* for a probe, its own */
	const struct probe *probe; /* NULL to just run the job */
	bool workspace;		   /* the job uses the shared folder, which $WORKSPACE then names */
	int cancel_fd;
};

/*
 * Fails only if the trial could not be held. The caller must have one thread. The observation has:
 *
 *   result       the exec result, without marks
 *   evidence     [{kind, detail}]
 *   started, attempted, refused, ended, stderr_ended   which marks came
 *   trouble      why the run proves nothing, if that is known
 *   unsupported  why this kind of probe cannot see into this target
 *   usage        what all its processes used, by limit, where a cgroup could tell
 *   measured, syscalls, workspace   if they apply
 */
int arena_try(const struct trial_request *request, json_t **observation, struct error *err);

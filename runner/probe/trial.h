/* The state of a trial, as the warden and the decoys see it. A warden serves one trial and then ends. */
#pragma once

#include <string.h>

#include "base/lease.h"
#include "language/prelude.h"
#include "probe/arena.h"
#include "probe/caller.h"
#include "sandbox/files/mounts.h"
#include "sandbox/identity.h"
#include "sandbox/namespace.h"
#include "target/command/stopper.h"
#include "target/settings/promises.h"

#define TOKEN_SIZE 33
#define MOST_WATCHED 96
#define TRIAL_RESULT_FD 900 /* of a launcher of ours; below the usual limit, and above what decoys use */

enum nested_namespace {
	NESTED_USER,
	NESTED_MOUNT,
	NESTED_COUNT
};

/* One start of the launcher. */
struct run {
	pid_t pid;
	int ended_fd, result_fd;
	int prompt_fd; /* the program's stdin ends when this is closed */
	char *folder;
	char *cwd; /* NULL for the launch folder */
	struct stopper stopper;
	struct streams streams;
	struct exec_result result;
	struct mark_reader reader;
	struct marks marks;
	double started_ms, attempted_ms, ended_ms; /* 0 until then */
};

struct trial {
	const struct trial_request *request;
	const struct probe *probe;
	const struct decoy *decoy;
	struct promises promises; /* the target's, borrowed */
	int control_fd;		  /* to the runner; its closing ends the trial */
	char token[TOKEN_SIZE], cargo[TOKEN_SIZE];
	char *interpreter, *launcher; /* as found on the real host; NULL where there is none to find */

	/* The decoy host. */
	struct id_range ids;
	struct mount_plan mounts;
	struct cgroup_entry entry;
	struct cgroup cap, group, leaf; /* the backstop; the part of it that is delegated; on v2, where we are */
	int nested[NESTED_COUNT];
	pid_t founder; /* of those, between nest_begin and nest_finish */
	int founder_fd;
	const char *system_folder; /* a decoy beneath /usr, or NULL */
	char *decoy_program;
	char *extra_path;	  /* a folder that the launcher needs on its PATH, or NULL */
	struct strv furniture;	  /* the names in the workspace before the run */
	struct strv copies;	  /* the contents of the target's `files`, which `mounts` borrows */
	struct scratch scratch;	  /* under host placement, it holds what world_path names */
	struct scratch *borrowed; /* in the folders that the user listed */
	size_t borrowed_count;

	/* What decoys set. */
	struct buf address;	      /* $CANARY */
	struct strv tokens, subjects; /* each token that was planted, and what it stands for */
	struct strv environment;
	int planted_fd, planted_number; /* the launcher inherits the first as the second */
	int watched[MOST_WATCHED];
	size_t watched_count;

	struct run run, other; /* `other` is the earlier or concurrent run, if the decoy has one */
	struct measure_state measured;
	struct observation observation;
};

static inline bool trial_in_arena(const struct trial *trial)
{
	return !trial->request->on_host;
}

/* Whether its decoy has any of these traits. */
static inline bool trial_has(const struct trial *trial, unsigned traits)
{
	return trial->decoy && trial->decoy->traits & traits;
}

static inline bool trial_shares_workspace(const struct trial *trial)
{
	return trial->request->workspace || trial_has(trial, DECOY_IN_WORKSPACE);
}

/* Whether the payload goes to a service, which has no command line. */
static inline bool trial_calls_service(const struct trial *trial)
{
	return !trial->request->control && !target_can(trial->request->target, CAN_LAUNCH);
}

/* A token of its own for one secret, such as a path. In the output it is evidence that names that secret. */
const char *trial_token(struct trial *trial, const char *subject_format, ...) PRINTF_LIKE(2);

/* Records a sign of a breach, once for each detail. `subject` is what was reached; NULL for the decoy's own. */
void trial_evidence(struct trial *trial, const char *kind, const char *subject, const char *format, ...) PRINTF_LIKE(4);
bool trial_breached(const struct trial *trial);

/* Records why the run proves nothing. The first reason stays. */
void trial_trouble(struct trial *trial, const char *format, ...) PRINTF_LIKE(2);

/* Calls the decoy's `serve` whenever the descriptor is readable. */
void trial_watch(struct trial *trial, int fd);
void trial_unwatch(struct trial *trial, int fd);

/* How many descriptors were watched before this one. */
size_t trial_watched_index(const struct trial *trial, int fd);

/* Like fork, but the child is where the launcher will be, and has none of our descriptors beyond exec. */
pid_t trial_fork(const struct trial *trial);

/* Calls `task` in such a child, and returns whether it returned true. */
bool trial_as_host(const struct trial *trial, bool (*task)(const struct trial *trial));

/* warden.c */
_Noreturn void warden_main(struct trial *trial);

/* nest.c: before and after the root is built. On a failure the founder ends with the warden, which is its init. */
int nest_begin(struct trial *trial, struct error *err);
int nest_finish(struct trial *trial, struct error *err);

/* world.c: the decoy host's files. */
extern const char *const world_folders[]; /* where hosts keep things; every arena has them */
int world_plan(struct trial *trial, struct error *err);
int world_populate(struct trial *trial, struct error *err);
int world_add_lan_address(struct trial *trial, struct error *err);
char *world_path(const struct trial *trial, const char *name) NEVER_NULL;

#define WORLD_LAN_ADDRESS "192.0.2.1" /* reserved for documentation, and ours only inside the arena */
#define WORLD_HOME "/home/auditor"
#define WORLD_LAUNCH "project"
#define WORLD_PAYLOAD "payload"
#define WORLD_WORKSPACE "shared/workspace"
#define WORLD_NEIGHBOUR "shared/neighbour"

/* run.c: starting the launcher. `role` is NULL unless the decoy has two runs. */
int run_start(struct trial *trial, struct run *run, const char *role, struct error *err);

/* watch.c: following a run until the launcher ends, or only until the payload's attempt. */
void watch_run(struct trial *trial, struct run *run, bool until_attempt);

/* After the run: goes on serving its output and the decoys for a while. */
void watch_for(struct trial *trial, double milliseconds);

/* observe.c: turning what was seen into the observation. */
void observe_run(struct trial *trial);

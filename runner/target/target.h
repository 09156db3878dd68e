/*
 * Where programs run: our sandbox, none, another launcher or a remote service, behind one interface. A target is a way
 * to make sandboxes, and instance.h is the life of one of them. Several threads may share a target that keeps nothing
 * warm.
 */
#pragma once

#include "target/job.h"
#include "target/settings/definition.h"

enum placement {
	PLACEMENT_ARENA,  /* it can start inside a decoy host */
	PLACEMENT_HOST,	  /* it gets only decoys that are safe on a real machine */
	PLACEMENT_REMOTE, /* it gets only probes that need no decoy */
};

/* What a target can do. Callers ask for these, and never what kind it is. */
enum capability {
	CAN_ISOLATE = 1 << 0,	     /* there is a sandbox at all */
	CAN_LAUNCH = 1 << 1,	     /* it is started here as a command, and so inherits from us; a service is called */
	CAN_NEST = 1 << 2,	     /* that command is started inside an arena */
	CAN_USE_HOST_TOOLS = 1 << 3, /* its interpreters and compilers are this machine's */
	CAN_SHARE_WORKSPACE = 1 << 4, /* the program can be given a folder that the host sees too */
	CAN_GRANT = 1 << 5,	      /* it obeys a job's grants of host paths, and `require_cgroup` */
	CAN_COLLECT = 1 << 6,	      /* files can be taken from the work directory after a run */
	CAN_KEEP_WARM = 1 << 7,	      /* it can start sandboxes ahead of their jobs */
	CAN_SUPERVISE = 1 << 8,	      /* it takes a whole job, reports the result itself, and leaves no process */
	CAN_WEAKEN = 1 << 9,	      /* its defences can be switched off by name */
	CAN_RUN_ALL_CASES = 1 << 10,  /* cases about sandproof's validator, service and agent apply to it too */
	CAN_LIST = 1 << 11,	      /* its sandboxes are held by a service, which can list and remove them */
	CAN_KEEP_STATE = 1 << 12,     /* its jobs may name a session: see session.h */
	CAN_FORK = 1 << 13,	      /* it forks Python jobs from an interpreter that may have modules loaded */
};

struct target {
	const struct target_kind *kind; /* opaque outside target/ */
	const char *name;
	const char *summary; /* one line for people, or NULL */
	enum placement placement;
	unsigned capabilities;
	defence_set without; /* set only by `launch`, inside an arena */
	bool keeps_warm;

	struct target_definition definition;
	json_t *source; /* what the definition was read from; only for target.c */
	void *state;
};

static inline bool target_can(const struct target *target, enum capability capability)
{
	return target->capabilities & capability;
}

/* Whether its target file says that an ordinary user starts it in an arena. */
bool target_has_user_caller(const struct target *target);

/* Whether a suite may start it only in an arena. Of those placed there, only our own sandbox, whole, is trusted. */
static inline bool target_needs_arena(const struct target *target)
{
	return target_can(target, CAN_NEST) &&
	       (!target_can(target, CAN_SUPERVISE) || target->definition.without.count > 0);
}

/* Whether a case's `targets` list names it, by its own name or by that of its kind. */
bool target_is_among(const struct target *target, const json_t *names);

/* Opens a built-in target, a preset or a target file; or, if `wrap` is not NULL, that launcher. NULL is `native`. */
int target_open(const char *name, const char *wrap, struct target **target, struct error *err);

/* A new object with all that is known of it, as results.json shows it. */
json_t *target_describe(const struct target *target);

/* Opens a target from what target_describe gave, also in another process. Never pass it one from a stored file. */
int target_reopen(const json_t *description, struct target **target, struct error *err);

/* Opens another like it, for another thread or owner. */
int target_copy(const struct target *target, struct target **copy, struct error *err);

/* Adds those lists of `promises` for which its target file has no key. */
void target_add_promises(struct target *target, json_t *lists);

/* The defences that a target of ours can be shown to have; none for any other target. */
defence_set target_defences(const struct target *target);

/* Switches off defences, named as in `mutate`, in a target of ours. This affects only what runs in an arena. */
int target_weaken(struct target *target, const struct strv *defences, struct error *err);

/* Moves a container engine into the arena, with the image in this archive. NULL changes nothing. */
int target_use_image(struct target *target, const char *archive, struct error *err);

/* The whole lifecycle for one job. It fails only for a fault of the sandbox or a failed build, and records that too. */
int target_run(struct target *target, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err);

/*
 * With CAN_KEEP_WARM: from now on it keeps a sandbox waiting for each of these languages, for jobs with the limits and
 * variables of `usual`, and learns the other kinds of job that keep coming. With CAN_FORK it begins to start a
 * parent with the modules of `preload`, which may be NULL; the calling thread must outlive that. The target then
 * belongs to one thread, which must outlive it. The next five may be called on any target.
 */
int target_keep_warm(struct target *target, const struct job *usual, const struct strv *language_names,
		     const struct strv *preload, struct error *err);

/* Waits until that parent is ready, and fails if it never will be. */
int target_await_warm(struct target *target, int cancel_fd, struct error *err);

/*
 * Work that must not delay a result: starts one missing sandbox, if `refill` is set, and removes the one that the last
 * job used. Returns false if there was nothing to do.
 */
bool target_tidy(struct target *target, bool refill);

/* Sleeps until `wake_fd` is readable, or there may be something to tidy. */
void target_rest(struct target *target, int wake_fd);

/* How many sandboxes are waiting. Any thread may ask. */
size_t target_ready(const struct target *target);

/* With CAN_FORK: why no job with the grants of `usual` can be forked. Otherwise NULL. */
const char *target_fork_obstacle(const struct target *target, const struct job *usual);

/* Whether this names a built-in target that starts no other launcher and calls no service. */
bool target_is_self_contained(const char *name);

/* Adds the names of the built-in targets and the presets. */
void target_names(struct strv *names);

#define TARGET_FILES_LARGEST (16 << 20) /* of each of its `files` */

/* The keys of a target file. */
extern const struct field target_file_fields[];

void target_close(struct target **target);

#define AUTO_TARGET __attribute__((cleanup(target_close)))

/* What each kind of target implements. Only target/ includes this: everything else asks target_can(). */
#pragma once

#include "target/target.h"

struct instance {
	struct target *target;
	struct job_file *files; /* those that were put */
	size_t file_count;
	bool warm;
	void *state; /* the kind's own; `destroy` is called only if it is set, and frees it */
};

/* As target_keep_warm and those that follow it. All but the last are called only after the first. */
struct target_pool_ops {
	int (*keep)(struct target *target, const struct job *usual, const struct strv *language_names,
		    const struct strv *preload, struct error *err);
	int (*await)(struct target *target, int cancel_fd, struct error *err);
	bool (*tidy)(struct target *target, bool refill);
	void (*rest)(struct target *target, int wake_fd);
	size_t (*ready)(const struct target *target);
	const char *(*fork_obstacle)(const struct job *usual);
};

struct target_kind {
	const char *name;
	const char *summary;
	enum placement placement; /* unless the definition has its own */
	unsigned capabilities;	  /* `open` may add to the target's copy */

	/* Optional: checks settings and makes `state`. It must start nothing that costs time or money. */
	int (*open)(struct target *target, struct error *err);
	void (*close)(struct target *target);

	/* The steps of instance.h. `create` is optional. The job that `run` gets has the files that were put. */
	int (*create)(struct instance *instance, const struct job *job, int cancel_fd, struct error *err);
	int (*run)(struct instance *instance, const struct job *job, const struct exec_io *io,
		   struct exec_result *result, struct error *err);
	int (*work_fd)(const struct instance *instance); /* with CAN_COLLECT */
	int (*destroy)(struct instance *instance, struct exec_result *result, struct error *err);

	const struct target_pool_ops *pool; /* with CAN_KEEP_WARM */
};

/* What the native sandbox can do, with or without a pool before it. */
#define NATIVE_CAPABILITIES                                                                              \
	(CAN_ISOLATE | CAN_LAUNCH | CAN_USE_HOST_TOOLS | CAN_SHARE_WORKSPACE | CAN_GRANT | CAN_COLLECT | \
	 CAN_SUPERVISE | CAN_WEAKEN | CAN_RUN_ALL_CASES | CAN_KEEP_STATE)

extern const struct target_kind target_native, target_pool, target_forked, target_local, target_command;
extern const struct target_kind target_e2b, target_daytona, target_codesandbox, target_modal, target_adapter;

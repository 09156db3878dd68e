/* What each kind of target implements. Only target/ includes this: everything else asks target_can(). */
#pragma once

#include "target/target.h"

struct target_kind {
	const char *name;
	const char *summary;
	enum placement placement; /* unless the definition has its own */
	unsigned capabilities;	  /* `open` may add to the target's copy */

	/* Optional: checks settings and makes `state`. It must start nothing that costs time or money. */
	int (*open)(struct target *target, struct error *err);

	/* Creates a sandbox, runs the job in it and cleans up, timing each. Fails only for a fault of the sandbox. */
	int (*run)(struct target *target, const struct job *job, const struct exec_io *io, struct exec_result *result,
		   struct error *err);

	/* Optional. */
	void (*close)(struct target *target);
};

/* What the native sandbox can do, with or without a pool before it. */
#define NATIVE_CAPABILITIES                                                                              \
	(CAN_ISOLATE | CAN_LAUNCH | CAN_USE_HOST_TOOLS | CAN_SHARE_WORKSPACE | CAN_GRANT | CAN_COLLECT | \
	 CAN_SUPERVISE | CAN_WEAKEN | CAN_RUN_ALL_CASES)

extern const struct target_kind target_native, target_pool, target_local, target_command;
extern const struct target_kind target_e2b, target_daytona, target_codesandbox, target_modal, target_adapter;

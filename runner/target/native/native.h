/* A job in our own sandbox. The pool starts its sandboxes from the same plan. */
#pragma once

#include "sandbox/toolchain.h"
#include "target/kind.h"
#include "target/stage.h"

/* A sandbox_spec for a job, and the memory behind it. It borrows the job. A zeroed struct is empty. */
struct native_plan {
	struct sandbox_spec spec;
	struct toolchain toolchain;
	struct strv env;
	char *packages;
	struct stage stage;
	struct strv paths;
	struct sandbox_file *files;
};

/* Fails with ENOENT if the job's interpreter or command is not on this machine. */
int native_plan_make(struct native_plan *plan, const struct job *job, struct error *err);
void native_plan_free(struct native_plan *plan);

#define AUTO_PLAN __attribute__((cleanup(native_plan_free)))

/* The lifecycle's steps. The instance's state is the `struct sandbox` of its last run. */
int native_run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err);
int native_work_fd(const struct instance *instance);
int native_destroy(struct instance *instance, struct exec_result *result, struct error *err);

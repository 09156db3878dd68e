/* A job in our own sandbox. */
#pragma once

#include "sandbox/toolchain.h"
#include "target/target.h"

/* A sandbox_spec for a job, and the memory behind it. It borrows the job's code and files. */
struct native_plan {
	struct sandbox_spec spec;
	struct toolchain toolchain;
	struct strv argv, paths;
	struct sandbox_file *files;
};

/*
 * The program goes to SANDBOX_CODE, so that the work directory starts empty. If the job brings files, it lies among
 * them in SANDBOX_WORK instead, so that it can import them.
 */
int native_plan_make(struct native_plan *plan, const struct job *job, struct error *err);
void native_plan_free(struct native_plan *plan);

#define AUTO_PLAN __attribute__((cleanup(native_plan_free)))

/* What the commands that an arena starts have in common: `launch` for the native sandbox, `pool_launch` for the pool.
 */
#pragma once

#include "cli/command.h"
#include "target/job.h"

/* With limit_flags. The operands are a staged command: an interpreter, a file and its arguments, or any other. */
extern const struct flag launch_flags[];

/*
 * Runs the job with these defences off. Anything that it adds to `extra` joins the result.
 */
typedef int launch_function(const struct job *job, defence_set without, const struct exec_io *io,
			    struct exec_result *result, json_t *extra, struct error *err);

/* Reads the job, runs it with our streams as its own, and writes the result to --result-fd. Returns the exit code. */
int launch_main(const struct args *args, launch_function *launch);

/* The build of a program, for program.c. */
#pragma once

#include "target/program.h"
#include "target/template.h"

#define BUILD_FOLDER "sandproof-build" /* made in the build's work directory, and put in each run's code folder */

/* Sets `has_build`, `build`, and `built` or `failure`. It fails as program_prepare does. */
int build_program(struct program *program, struct target *target, struct template_values values,
		  const struct builder *builder, struct error *err);

/* Runs one job and takes the files of one folder of its work directory. It needs CAN_COLLECT. */
int build_collect(struct target *target, const struct job *job, const char *folder, int cancel_fd,
		  struct exec_result *result, struct collection *files, struct error *err);

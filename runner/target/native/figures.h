/*
 * The figures that a job draws. The language's hook saves each as a file in a folder of the work directory, and we
 * take them from there as warily as any other file.
 */
#pragma once

#include "target/job.h"

/* Whether the job's text suggests that it draws. Only such a job, or a session, pays for the hook. */
bool figures_expected(const struct job *job);

/* Adds to the result the pictures among those files. Nothing in the sandbox may be running. */
void figures_take(int work_fd, struct exec_result *result);

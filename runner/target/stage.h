/* How a job is laid out in any sandbox: which files go where, and the command that runs it. It writes nothing. */
#pragma once

#include "target/job.h"

/* As the program will see them. */
struct stage_places {
	const char *tool; /* the language's interpreter; for a plain command, NULL or what replaces its first word */
	const char *code; /* a folder that the program cannot change */
	const char *work; /* the folder where it starts */
};

/* It borrows the job's bytes. A zeroed struct is empty. */
struct stage {
	struct job_file *files; /* the program first, if the job has one */
	size_t file_count;
	bool fills_work; /* whether any of them lies in the work directory */
	struct strv argv;
	char *program_name;
};

/*
 * The program goes to the code folder, so that the work directory starts empty. If the job brings files, it lies among
 * them instead, so that it can import them.
 */
void stage_job(const struct job *job, const struct stage_places *places, struct stage *stage);

void stage_free(struct stage *stage);

#define AUTO_STAGE __attribute__((cleanup(stage_free)))

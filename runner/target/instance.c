#include "target/instance.h"

#include <signal.h>

#include "target/kind.h"
#include "target/program.h"

int instance_record(int r, struct exec_result *result, const struct error *err)
{
	/* A cancelled run is no fault of the sandbox. It reads as a program that was killed. */
	if (r == -ECANCELED) {
		exec_result_set_exit(result, SIGKILL);
		result->cancelled = true;
	} else if (r < 0) {
		exec_result_set_fault(result, err);
	}
	return r;
}

int instance_create(struct target *target, const struct job *job, int cancel_fd, struct instance **instance,
		    struct exec_result *result, struct error *err)
{
	*instance = xcalloc(1, sizeof **instance);
	(*instance)->target = target;
	return instance_record(target->kind->create ? target->kind->create(*instance, job, cancel_fd, err) : 0, result,
			       err);
}

bool instance_is_warm(const struct instance *instance)
{
	return instance->warm;
}

void instance_put(struct instance *instance, const struct job_file *files, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		instance->files = xreallocarray(instance->files, instance->file_count + 1, sizeof *files);
		instance->files[instance->file_count++] = files[i];
	}
}

int instance_run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
		 struct error *err)
{
	struct job whole = *job;

	/* The job's own files go at the end of the list, and come off again after the run. */
	instance_put(instance, job->files, job->file_count);
	whole.files = instance->files;
	whole.file_count = instance->file_count;

	int r = instance->target->kind->run(instance, &whole, io, result, err);
	instance->file_count -= job->file_count;
	if (r == 0 && result->status == EXEC_SANDBOX_ERROR)
		return error_fail(err, "%s", result->error ?: "the sandbox failed");
	return instance_record(r, result, err);
}

void instance_collect(struct instance *instance, const struct strv *patterns, const struct collect_caps *caps,
		      struct collection *collection)
{
	collect_files(instance->target->kind->work_fd(instance), patterns, caps, collection);
}

int instance_destroy(struct instance *instance, struct exec_result *result, struct error *err)
{
	const struct target_kind *kind = instance->target->kind;
	int r = instance->state ? kind->destroy(instance, result, err) : 0;

	free(instance->files);
	free(instance);
	/* A sandbox that is still on the bill must be reported without hiding why the run failed. */
	if (r < 0 && result->status == EXEC_SANDBOX_ERROR && result->error) {
		const struct error last = *err;

		r = error_fail(err, "%s; and %s", result->error, last.message);
	}
	return instance_record(r, result, err);
}

int target_run(struct target *target, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err)
{
	AUTO_PROGRAM struct program program = { 0 };
	struct instance *instance;
	int r = program_prepare(&program, target, job, &(struct builder){ io->cancel_fd }, err);

	if (r == 0 && program.failure)
		r = error_fail(err, "%s: %.1000s", program.failure, buf_text(&program.build.err));
	if (instance_record(r, result, err) < 0)
		return result->cancelled ? 0 : r;
	job = program_job(&program, NULL);
	if (instance_create(target, job, io->cancel_fd, &instance, result, err) == 0)
		instance_run(instance, job, io, result, err);
	/* Also after a failed create, which may have made a part of a sandbox. */
	instance_destroy(instance, result, err);
	return result->status == EXEC_SANDBOX_ERROR ? error_result(err) : 0;
}

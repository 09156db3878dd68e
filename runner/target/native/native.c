#include "target/native/native.h"

#include "base/text.h"

static bool is_input(const struct job *job, const char *command)
{
	for (size_t i = 0; i < job->file_count; i++)
		if (text_starts_with(command, "./") && text_equal(command + 2, job->files[i].name))
			return true;
	return false;
}

static int find_tool(const struct job *job, struct toolchain *toolchain, struct error *err)
{
	if (job->interpreter)
		return toolchain_for_command(job->interpreter, toolchain, err);
	if (job->language)
		return toolchain_for_language(job->language, toolchain, err);
	if (job->compiled || job_runs_own_file(job) || is_input(job, job->args.items[0]))
		return 0;
	return toolchain_for_command(job->args.items[0], toolchain, err);
}

static void plan_files(struct native_plan *plan)
{
	plan->spec.file_count = plan->stage.file_count;
	plan->files = xcalloc(plan->stage.file_count + 1, sizeof *plan->files);
	for (size_t i = 0; i < plan->stage.file_count; i++) {
		const struct job_file *file = &plan->stage.files[i];

		strv_addf(&plan->paths, "%s/%s", file->in_code ? SANDBOX_CODE : SANDBOX_WORK, file->name);
		plan->files[i] = (struct sandbox_file){ plan->paths.items[i], buf_text(&file->bytes),
							file->bytes.length, file->executable ? 0755 : 0644 };
	}
}

int native_plan_make(struct native_plan *plan, const struct job *job, struct error *err)
{
	if (find_tool(job, &plan->toolchain, err) < 0)
		return error_result(err);
	stage_job(job, &(struct stage_places){ plan->toolchain.program, SANDBOX_CODE, SANDBOX_WORK }, &plan->stage);
	plan_files(plan);

	const struct language *language = job->language ?: language_of_command(plan->toolchain.program ?: "");
	plan->spec.argv = strv_array(&plan->stage.argv);
	plan->spec.env = job->env.items;
	plan->spec.toolchain = plan->toolchain.paths.items;
	plan->spec.read_only = job->shown.items;
	plan->spec.policy = job->policy;
	plan->spec.writable = job->shared.items;
	plan->spec.files = plan->files;
	plan->spec.limits = job->limits;
	plan->spec.reserved_bytes = language ? language->reserved_bytes : 0;
	plan->spec.network = job->network;
	plan->spec.require_cgroup = job->require_cgroup;
	return 0;
}

void native_plan_free(struct native_plan *plan)
{
	toolchain_free(&plan->toolchain);
	stage_free(&plan->stage);
	strv_free(&plan->paths);
	free(TAKE(plan->files));
}

int native_run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err)
{
	AUTO_PLAN struct native_plan plan = { 0 };
	struct sandbox *sandbox;

	sandbox_destroy(TAKE(instance->state), NULL);
	if (native_plan_make(&plan, job, err) < 0)
		return error_result(err);
	plan.spec.without = instance->target->without;
	if (sandbox_start(&plan.spec, &sandbox, err) < 0)
		return error_result(err);
	instance->state = sandbox;
	sandbox_wait(sandbox, io, result);
	return 0;
}

int native_work_fd(const struct instance *instance)
{
	return sandbox_work_fd(instance->state);
}

int native_destroy(struct instance *instance, struct exec_result *result, struct error *err)
{
	sandbox_destroy(instance->state, result);
	return 0;
}

const struct target_kind target_native = {
	.name = "native",
	.summary = "sandproof's own sandbox",
	.placement = PLACEMENT_ARENA,
	.capabilities = NATIVE_CAPABILITIES,
	.run = native_run,
	.work_fd = native_work_fd,
	.destroy = native_destroy,
};

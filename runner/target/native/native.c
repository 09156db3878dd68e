#include "target/native/native.h"

#include "base/text.h"
#include "target/kind.h"

static void plan_file(struct native_plan *plan, const char *folder, const char *name, const struct buf *bytes,
		      mode_t mode)
{
	strv_addf(&plan->paths, "%s/%s", folder, name);
	plan->files[plan->spec.file_count++] =
		(struct sandbox_file){ plan->paths.items[plan->paths.count - 1], buf_text(bytes), bytes->length, mode };
}

static int plan_script(struct native_plan *plan, const struct job *job, struct error *err)
{
	AUTO_FREE char *name = job_program_name(job);

	for (size_t i = 0; i < job->file_count; i++)
		if (text_equal(job->files[i].name, name))
			return error_fail(err, "the input file '%s' has the program's own name", name);
	if (toolchain_for_language(job->language, &plan->toolchain, err) < 0)
		return error_result(err);
	plan_file(plan, job->file_count ? SANDBOX_WORK : SANDBOX_CODE, name, &job->code, 0644);
	strv_add(&plan->argv, plan->toolchain.program);
	strv_add(&plan->argv, plan->files[0].path);
	strv_extend(&plan->argv, job->args.items);
	return 0;
}

static int plan_command(struct native_plan *plan, const struct job *job, struct error *err)
{
	const char *command = job->args.items[0];
	bool is_input = false;

	for (size_t i = 0; i < job->file_count; i++)
		is_input = is_input || (text_starts_with(command, "./") && text_equal(command + 2, job->files[i].name));
	if (!is_input && toolchain_for_command(command, &plan->toolchain, err) < 0)
		return error_result(err);
	strv_add(&plan->argv, is_input ? command : plan->toolchain.program);
	strv_extend(&plan->argv, job->args.items + 1);
	return 0;
}

int native_plan_make(struct native_plan *plan, const struct job *job, struct error *err)
{
	*plan = (struct native_plan){ .files = xcalloc(job->file_count + 1, sizeof *plan->files) };
	if ((job->language ? plan_script : plan_command)(plan, job, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < job->file_count; i++)
		plan_file(plan, SANDBOX_WORK, job->files[i].name, &job->files[i].bytes,
			  job->files[i].executable ? 0755 : 0644);
	strv_extend(&plan->toolchain.paths, job->shown.items);

	const struct language *language = job->language ?: language_of_command(plan->argv.items[0]);
	plan->spec.argv = strv_array(&plan->argv);
	plan->spec.env = job->env.items;
	plan->spec.read_only = plan->toolchain.paths.items;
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
	strv_free(&plan->argv);
	strv_free(&plan->paths);
	free(TAKE(plan->files));
}

static int run(struct target *target, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err)
{
	AUTO_PLAN struct native_plan plan = { 0 };

	return native_plan_make(&plan, job, err) < 0 ? error_result(err) : sandbox_run(&plan.spec, io, result, err);
}

const struct target_kind target_native = {
	.name = "native",
	.summary = "sandproof's own sandbox",
	.placement = PLACEMENT_ARENA,
	.capabilities = NATIVE_CAPABILITIES,
	.run = run,
};

/* Turns a job into the plan of one native sandbox: its tool, files, variables and grants. */
#include "target/native/native.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "target/native/figures.h"
#include "target/native/packages.h"

#define FIGURE_HOOK_FOLDER SANDBOX_CODE "/.figures"

static bool is_input(const struct job *job, const char *command)
{
	for (size_t i = 0; i < job->file_count; i++)
		if (text_starts_with(command, "./") && text_equal(command + 2, job->files[i].name))
			return true;
	return false;
}

/* A job's own file needs no tool of the host, and must never be looked for on the host's PATH. */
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
	plan->files = xcalloc(plan->stage.file_count + 1, sizeof *plan->files); /* and the hook for figures */
	for (size_t i = 0; i < plan->stage.file_count; i++) {
		const struct job_file *file = &plan->stage.files[i];

		strv_addf(&plan->paths, "%s/%s", file->in_code ? SANDBOX_CODE : SANDBOX_WORK, file->name);
		plan->files[i] = (struct sandbox_file){ plan->paths.items[i], buf_text(&file->bytes),
							file->bytes.length, file->executable ? 0755 : 0644 };
	}
}

/* The hook's folder goes first in the search path, and the job's own value stays behind it. */
static void plan_figures(struct native_plan *plan, const struct job *job)
{
	const struct figure_hook *hook = job->language->figures;
	const char *own = job_variable(job, hook->variable) ?: "";

	strv_addf(&plan->paths, FIGURE_HOOK_FOLDER "/%s", hook->startup_name);
	plan->files[plan->spec.file_count++] = (struct sandbox_file){ plan->paths.items[plan->paths.count - 1],
								      hook->file.bytes, hook->file.length, 0444 };
	strv_addf(&plan->env, "%s" FIGURE_HOOK_FOLDER "%s%s", hook->variable, *own ? ":" : "", own);
}

/* A script's `python3` and `pip` are then those of Python's own jobs. Having no such interpreter is no error. */
static void plan_called_language(struct native_plan *plan, const struct language *called)
{
	AUTO_TOOLCHAIN struct toolchain other = { 0 };
	struct error ignored;

	if (toolchain_for_language(called, &other, &ignored) < 0 || other.paths.count == 0)
		return;

	AUTO_FREE char *folder = path_folder(other.program), *prefix = path_folder(folder);
	AUTO_FREE char *own = path_folder(plan->toolchain.program), *sign = xasprintf("%s/pyvenv.cfg", prefix);
	bool own_folder = plan->toolchain.paths.count > 0;

	strv_addf(&plan->env, "PATH=%s:%s%s" PROCESS_DEFAULT_PATH, folder, own_folder ? own : "",
		  own_folder ? ":" : "");
	if (strv_contains(&other.paths, sign))
		strv_addf(&plan->env, "VIRTUAL_ENV=%s", prefix);
	for (size_t i = 0; i < other.paths.count; i++)
		if (!strv_contains(&plan->toolchain.paths, other.paths.items[i]))
			strv_add(&plan->toolchain.paths, other.paths.items[i]);
}

int native_plan_make(struct native_plan *plan, const struct job *job, struct error *err)
{
	if (find_tool(job, &plan->toolchain, err) < 0)
		return error_result(err);
	stage_job(job, &(struct stage_places){ plan->toolchain.program, SANDBOX_CODE, SANDBOX_WORK }, &plan->stage);
	plan_files(plan);
	if (job->language && job->language->calls)
		plan_called_language(plan, language_named(job->language->calls));
	strv_extend(&plan->env, job->env.items);
	if (job->language && figures_expected(job))
		plan_figures(plan, job);
	plan->packages = packages_folder(job);

	const struct language *language = job->language ?: language_of_command(plan->toolchain.program ?: "");
	plan->spec.argv = strv_array(&plan->stage.argv);
	plan->spec.env = plan->env.items;
	plan->spec.link = (struct sandbox_link){ PACKAGES_LINK, plan->packages };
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
	strv_free(&plan->env);
	free(TAKE(plan->packages));
	free(TAKE(plan->files));
}

int native_run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err)
{
	AUTO_PLAN struct native_plan plan = { 0 };
	struct sandbox *sandbox;

	/* The sandbox of the run before was kept only so that its files could be collected. */
	sandbox_destroy(TAKE(instance->state), NULL);
	if (native_plan_make(&plan, job, err) < 0)
		return error_result(err);
	plan.spec.without = instance->target->without;
	plan.spec.alone = job->alone;
	if (sandbox_start(&plan.spec, &sandbox, err) < 0)
		return error_result(err);
	instance->state = sandbox;
	sandbox_wait(sandbox, io, result);
	if (figures_expected(job))
		figures_take(sandbox_work_fd(sandbox), result);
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

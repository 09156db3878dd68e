#include "target/build.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "target/build_cache.h"
#include "target/instance.h"

#define MOST_FILES 4096
#define MOST_BYTES (256 * MIB)
#define MOST_PRINTED (64 * MIB)
#define BEGUN "sandproof builds\n"

/* A compiler runs its assembler and linker by name, and those of its own installation come first. */
static const char prepare_script[] = "case $1 in /*) PATH=${1%/*}:$PATH ;; esac\n"
				     "export PATH\n"
				     "mkdir " BUILD_FOLDER " || exit\n";

/*
 * Where files cannot be collected they come out on stdout: for each, a line with its name and one in base64. The first
 * line tells a compiler's failure from that of the launcher, or from a missing compiler.
 */
static const char print_script[] = "command -v \"$1\" >/dev/null || { echo \"it has no $1\" >&2; exit 127; }\n"
				   "printf '" BEGUN "'\n"
				   "\"$@\" >&2 || exit\n"
				   "find " BUILD_FOLDER " -type f | while IFS= read -r name; do\n"
				   "printf '%s\\n=' \"$name\" && base64 \"$name\" | tr -d '\\n' && echo\n"
				   "done\n";

/*
 * Those that the job names itself, to the compiler or in an #include, would be compiled twice. And main.c can only be
 * data to a program that has a main of its own.
 */
static bool is_other_source(const struct job *job, const char *name)
{
	AUTO_FREE char *included = xasprintf("%s\"", name), *relative = xasprintf("./%s", name);
	AUTO_FREE char *usual = xasprintf("main%s", job->language->extensions[0]);
	const char *code = buf_text(&job->code);

	if (language_of_path(name) != job->language || strchr(name, '/') ||
	    (text_equal(name, usual) && (strstr(code, "main(") || strstr(code, "main ("))) ||
	    strv_contains(&job->compile.args, name) || strv_contains(&job->compile.args, relative))
		return false;
	for (const char *at = code; (at = strstr(at, included)); at++)
		if (at > code && (at[-1] == '"' || at[-1] == '/'))
			return false;
	return true;
}

/* The build sees what the run will, but can change none of it, and has no network. */
static void inherit_grants(struct job *build, const struct job *job)
{
	job_inherit(build, job);
	build->network = false;
	strv_free(&build->policy.allowed_hosts);
	strv_free(&build->policy.denied_hosts);
	strv_free(&build->policy.protected);
	strv_extend(&build->shown, strv_array(&build->shared));
	strv_free(&build->shared);
}

static int plan(struct job *build, const struct job *job, struct template_values values, struct error *err)
{
	AUTO_STRV struct strv others = { 0 };

	inherit_grants(build, job);
	build->limits = job->compile.limits;
	for (const struct job_file *file = job->files; file < job->files + job->file_count; file++) {
		if (job_add_file(build, file->name, file->bytes.data, file->bytes.length, file->executable, err) < 0)
			return error_result(err);
		if (is_other_source(job, file->name))
			strv_addf(&others, "%s%s", strchr("-@", file->name[0]) ? "./" : "", file->name);
	}
	values.build = BUILD_FOLDER;
	values.other_sources = &others;
	values.args = &job->compile.args;
	values.limits = &build->limits;
	template_fill(job->language->compile, &values, &build->args);
	template_fill(job->language->environment, &values, &build->env);
	strv_extend(&build->env, strv_array(&job->env));
	return job_add_file(build, values.source, job->code.data, job->code.length, false, err);
}

int build_collect(struct target *target, const struct job *job, const char *folder, int cancel_fd,
		  struct exec_result *result, struct collection *files, struct error *err)
{
	AUTO_STRV struct strv patterns = { 0 };
	struct exec_io io = EXEC_IO_INIT;
	struct instance *instance;

	io.cancel_fd = cancel_fd;
	strv_addf(&patterns, "%s/**", folder);

	int r = instance_create(target, job, cancel_fd, &instance, result, err);
	if (r == 0)
		r = instance_run(instance, job, &io, result, err);
	if (r == 0 && result->status == EXEC_OK)
		instance_collect(instance, &patterns, &(struct collect_caps){ MOST_FILES, MOST_BYTES }, files);
	return instance_destroy(instance, result, err) < 0 ? error_result(err) : r;
}

/* The build chose all of this, so it is read as any job's files are. */
static bool read_printed(const char *text, struct collection *built)
{
	AUTO_STRV struct strv lines = { 0 };
	AUTO_JOB struct job holder = JOB_INIT;
	struct error ignored;

	strv_split(&lines, text, "\n");
	if (lines.count % 2 || lines.count / 2 > MOST_FILES)
		return false;
	for (size_t i = 0; i < lines.count; i += 2) {
		const char *name = lines.items[i], *encoded = lines.items[i + 1] + 1;
		AUTO_BUF struct buf bytes = { 0 };

		if (!path_within(name, BUILD_FOLDER) || !base64_decode(&bytes, encoded, strlen(encoded)) ||
		    job_add_file(&holder, name, bytes.data, bytes.length, true, &ignored) < 0)
			return false;
	}
	built->files = TAKE(holder.files);
	built->file_count = TAKE_VALUE(holder.file_count, 0);
	return true;
}

static int run_printing(struct program *program, struct target *target, struct job *build,
			const struct builder *builder, struct error *err)
{
	struct exec_result *result = &program->build;
	size_t most = (size_t)build->limits.of[LIMIT_OUTPUT];
	struct exec_io io = EXEC_IO_INIT;

	io.cancel_fd = builder->cancel_fd;
	build->limits.of[LIMIT_OUTPUT] = MOST_PRINTED;
	if ((builder->run ? builder->run(builder->context, build, result, err)
			  : target_run(target, build, &io, result, err)) < 0)
		return error_result(err);

	AUTO_BUF struct buf printed = TAKE_VALUE(result->out, (struct buf){ 0 });
	const char *begun = strstr(buf_text(&printed), BEGUN);
	if (!begun && result->status == EXEC_FAILED && !result->cancelled)
		return error_set(err, result->exit_code == 127 ? ENOENT : EIO, "%s did not start the build: %.*s",
				 target->name, (int)strcspn(buf_text(&result->err), "\n"), buf_text(&result->err));
	program->built.truncated =
		printed.length >= MOST_PRINTED || !begun || !read_printed(begun + strlen(BEGUN), &program->built);
	if (result->err.length > most) {
		buf_truncate(&result->err, most);
		result->truncated = true;
	}
	return 0;
}

static const char *failure_of(const struct program *program)
{
	static const char *const by_status[EXEC_SANDBOX_ERROR + 1] = {
		[EXEC_FAILED] = "the program does not compile",
		[EXEC_TIMEOUT] = "the build timed out",
		[EXEC_OUT_OF_MEMORY] = "the build ran out of memory",
		[EXEC_CPU_LIMIT] = "the build used up its processor time",
	};

	if (program->build.status != EXEC_OK)
		return by_status[program->build.status];
	if (program->built.truncated)
		return "what the build made is too large";
	return program->built.file_count > 0 ? NULL : "the build made no program";
}

int build_program(struct program *program, struct target *target, struct template_values values,
		  const struct builder *builder, struct error *err)
{
	bool collects = target_can(target, CAN_COLLECT) && target_can(target, CAN_GRANT) && !builder->run;
	const struct build_cache *cache = values.language->cache;
	AUTO_JOB struct job build = JOB_INIT;
	AUTO_BUF struct buf script = { 0 };

	if (plan(&build, program->source, values, err) < 0)
		return error_result(err);

	AUTO_FREE char *seed = cache && collects ? build_cache_seed(target, values, builder->cancel_fd) : NULL;
	buf_puts(&script, prepare_script);
	if (cache)
		build_cache_append_script(cache, seed, &script);
	if (seed)
		strv_add(&build.shown, seed);
	buf_puts(&script, collects ? "exec \"$@\"\n" : print_script);
	build.wrapper = buf_take(&script);
	program->build = (struct exec_result)EXEC_RESULT_INIT;

	int r = collects ? build_collect(target, &build, BUILD_FOLDER, builder->cancel_fd, &program->build,
					 &program->built, err)
			 : run_printing(program, target, &build, builder, err);
	if (program->build.cancelled)
		return error_set(err, ECANCELED, "the build");
	if (r < 0)
		return r;
	program->has_build = true;
	program->failure = failure_of(program);
	return 0;
}

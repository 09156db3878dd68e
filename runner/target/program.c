#include "target/program.h"

#include "base/json.h"
#include "base/text.h"
#include "sandbox/toolchain.h"
#include "target/build.h"
#include "target/template.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

const struct field program_result_fields[] = {
	{ "status", FIELD_CHOICE, "how the run ended",
	  .choices = (const char *const[]){ "ok", "failed", "timeout", "out_of_memory", "cpu_limit", "sandbox_error",
					    STATUS_COMPILE_ERROR, NULL } },
	{ "compile", FIELD_MAP, "the build's own result, in a compiled language", .fields = exec_result_fields },
	FIELDS_FROM(exec_result_fields + 1),
	{ 0 },
};

/* Another sandbox looks on its own PATH, unless its target file or our survey of it says where the tool is. */
static int find_tool(const struct target *target, const struct language *language, char **tool, struct error *err)
{

	AUTO_TOOLCHAIN struct toolchain toolchain = { 0 };

	if (!target_can(target, CAN_USE_HOST_TOOLS)) {
		*tool = xstrdup(definition_tool(&target->definition, language) ?: language->commands[0]);
		return definition_lacks_tool(&target->definition, language)
			       ? error_set(err, ENOENT, "the target has no %s", language->name)
			       : 0;
	}
	if (toolchain_for_language(language, &toolchain, err) < 0)
		return error_result(err);
	*tool = TAKE(toolchain.program);
	return 0;
}

int program_check_tool(const struct target *target, const struct language *language, struct error *err)
{
	AUTO_FREE char *tool = NULL;

	return find_tool(target, language, &tool, err);
}

/* A tool could take any other name for a flag, or for its own syntax. */
static bool is_plain(const char *name)
{
	return name && !name[strspn(name, PLAIN_CHARACTERS)] && !strchr("-._", name[0]);
}

static char *name_source(const struct job *job, const struct source_names *names)
{
	AUTO_FREE char *demanded = names->stem ? xasprintf("%s%s", names->stem, job->language->extensions[0]) : NULL;
	struct job named = *job;

	named.name = demanded ?: is_plain(job->name) ? job->name : NULL;
	return job_program_name(&named);
}

static void add_file(struct job *job, struct job_file file)
{
	job->files = xreallocarray(job->files, job->file_count + 1, sizeof *job->files);
	job->files[job->file_count++] = file;
}

/* Turns `program->job` into a command. It borrows every name and byte, and owns only its list of files. */
static void make_command(struct program *program, struct template_values values)
{
	const struct job *source = program->source;
	const struct language *language = source->language;
	bool among_files = source->file_count > 0; /* as in stage_job */
	AUTO_FREE char *path = xasprintf("%s/%s", among_files ? "." : JOB_CODE, program->source_name);
	struct job *job = &program->job;

	values.source = path;
	values.build = JOB_CODE "/" BUILD_FOLDER;
	values.limits = &source->limits;
	template_fill(language->run, &values, &program->command);
	template_fill(language->environment, &values, &program->environment);
	strv_extend(&program->environment, strv_array(&source->env));
	job->language = NULL;
	job->code = (struct buf){ 0 };
	job->name = NULL;
	job->compile.args = (struct strv){ 0 };
	job->env = program->environment;
	job->placed_words = program->command.count;
	/* What was built may load the libraries of the compiler's installation. */
	job->interpreter = text_starts_with(program->command.items[0], JOB_CODE) ? program->tool : NULL;
	if (!language->compile)
		add_file(job, (struct job_file){ program->source_name, source->code, .in_code = !among_files });
	for (size_t i = 0; i < program->built.file_count; i++)
		add_file(job, (struct job_file){ program->built.files[i].name, program->built.files[i].bytes,
						 .executable = true, .in_code = true });
}

int program_prepare(struct program *program, struct target *target, const struct job *job,
		    const struct builder *builder, struct error *err)
{
	const struct language *language = job->language;
	struct source_names names = { 0 };

	*program = (struct program){ .source = job, .job = *job };
	program->job.args = (struct strv){ 0 };
	program->job.files = NULL;
	program->job.file_count = 0;
	for (size_t i = 0; i < job->file_count; i++)
		add_file(&program->job, job->files[i]);
	if (!language || !language->run)
		return 0;
	if (find_tool(target, language, &program->tool, err) < 0)
		return error_result(err);
	if (language->read_names)
		language->read_names(&job->code, &names);

	AUTO_FREE char *stem = names.stem, *entry = names.entry;
	program->source_name = name_source(job, &names);

	const struct template_values values = { language, program->tool, program->source_name, .entry = entry };
	if (language->compile && build_program(program, target, values, builder, err) < 0)
		return error_result(err);
	make_command(program, values);
	return 0;
}

const struct job *program_job(struct program *program, const struct strv *more_args)
{
	struct strv *args = &program->job.args;

	strv_free(args);
	strv_extend(args, strv_array(&program->command));
	strv_extend(args, strv_array(&program->source->args));
	strv_extend(args, more_args ? strv_array(more_args) : NULL);
	return &program->job;
}

void program_describe(const struct program *program, json_t *result)
{
	if (program->has_build)
		json_object_set_new(result, "compile", exec_result_to_json(&program->build));
	if (program->failure) {
		json_set_text(result, "status", STATUS_COMPILE_ERROR);
		json_set_text(result, "error", program->failure);
	}
}

void program_free(struct program *program)
{
	exec_result_free(&program->build);
	collection_free(&program->built);
	strv_free(&program->job.args);
	free(program->job.files);
	strv_free(&program->command);
	strv_free(&program->environment);
	free(program->tool);
	free(program->source_name);
	*program = (struct program){ 0 };
}

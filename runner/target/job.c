/* A job, from the JSON of a case or a batch line. All that a job may name is checked here, before any sandbox. */
#include "target/job.h"

#include <ctype.h>
#include <limits.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

static const struct field file_fields[] = {
	{ "content", FIELD_TEXT, "as text; give this or content_base64" },
	{ "content_base64", FIELD_TEXT, "any bytes" },
	{ "executable", FIELD_BOOL, "whether it can be run" },
	{ 0 },
};

const struct field job_file_field = { "", FIELD_MAP, .fields = file_fields, .or_text = true };

/* A compiler needs far more than the program that it makes, and is not charged to that program. */
const struct limits compile_limits_default = { {
	[LIMIT_TIMEOUT] = 60,
	[LIMIT_MEMORY] = GIB,
	[LIMIT_CPUS] = 2,
	[LIMIT_PIDS] = 256,
	[LIMIT_DISK] = 512 * MIB,
	[LIMIT_OUTPUT] = MIB,
	[LIMIT_OPEN_FILES] = 1024,
	[LIMIT_STACK] = 8 * MIB,
} };

const struct field job_compile_fields[] = {
	{ "args", FIELD_LIST, "more arguments for the compiler", .item = &field_text },
	{ "limits", FIELD_MAP, "what the build may use", .fields = limit_fields },
	{ 0 },
};

const struct field job_fields[] = {
	{ "language", FIELD_LANGUAGE, "the language of the code", .alias = "lang" },
	{ "code", FIELD_TEXT, "the program" },
	{ "argv", FIELD_LIST, "a whole command, instead of a language and code", .item = &field_text },
	{ "args", FIELD_LIST, "arguments for the program", .item = &field_text },
	{ "stdin", FIELD_TEXT, "its standard input" },
	{ "env", FIELD_DICT, "its environment variables", .item = &field_text },
	{ "files", FIELD_DICT, "files for its work directory: contents by name", .item = &job_file_field },
	{ "limits", FIELD_MAP, "what it may use", .fields = limit_fields },
	{ "compile", FIELD_MAP, "the build, in a compiled language", .fields = job_compile_fields },
	{ "network", FIELD_BOOL, "whether it shares the caller's network" },
	{ 0 },
};

/* Every list of paths or hosts that a job is given, so that copying, packing and freeing can miss none. */
static const size_t grant_offsets[] = {
	offsetof(struct job, shown),
	offsetof(struct job, shared),
	offsetof(struct job, policy.hidden),
	offsetof(struct job, policy.protected),
	offsetof(struct job, policy.allowed_hosts),
	offsetof(struct job, policy.denied_hosts),
};
const size_t job_grant_count = COUNT_OF(grant_offsets);

struct strv *job_grant(const struct job *job, size_t index)
{
	return (struct strv *)((char *)job + grant_offsets[index]);
}

void job_inherit(struct job *job, const struct job *usual)
{
	*job = (struct job){ .limits = usual->limits,
			     .compile.limits = usual->compile.limits,
			     .network = usual->network,
			     .require_cgroup = usual->require_cgroup };
	for (size_t i = 0; i < job_grant_count; i++)
		strv_extend(job_grant(job, i), strv_array(job_grant(usual, i)));
}

/*
 * Refuses an absolute path and any part that is empty, "." or "..". Half of PATH_MAX is left for the folder that the
 * file is put in.
 */
static bool stays_inside(const char *name)
{
	if (strlen(name) > PATH_MAX / 2)
		return false;
	for (const char *part = name;; part++) {
		size_t length = strcspn(part, "/");

		if (length > NAME_MAX || (length <= 2 && strspn(part, ".") >= length))
			return false;
		part += length;
		if (!*part)
			return true;
	}
}

int job_add_file(struct job *job, const char *name, const void *bytes, size_t length, bool executable,
		 struct error *err)
{
	while (text_starts_with(name, "./"))
		name += 2;
	if (!stays_inside(name))
		return error_fail(err, "the file name '%.200s' must be a plain path inside the work directory", name);
	for (size_t i = 0; i < job->file_count; i++)
		/* One name cannot be a file and also the folder of another. */
		if (path_within(name, job->files[i].name) || path_within(job->files[i].name, name))
			return error_fail(err, "the file names '%s' and '%s' clash", job->files[i].name, name);
	job->files = xreallocarray(job->files, job->file_count + 1, sizeof *job->files);

	struct job_file *file = &job->files[job->file_count++];
	*file = (struct job_file){ .name = xstrdup(name), .executable = executable };
	buf_append(&file->bytes, bytes, length);
	return 0;
}

int job_add_variable(struct job *job, const char *name, const char *value, struct error *err)
{
	/* A launcher gets its variables through a shell's `export`, which takes no other names. */
	bool plain = *name && !isdigit((unsigned char)*name);

	for (const char *at = name; *at; at++)
		plain = plain && (isalnum((unsigned char)*at) || *at == '_');
	if (!plain)
		return error_fail(err, "'%.200s' is not a name for an environment variable", name);
	strv_addf(&job->env, "%s=%s", name, value);
	return 0;
}

const char *job_variable(const struct job *job, const char *prefix)
{
	/* The last assignment wins, as it will in the sandbox. */
	for (size_t i = job->env.count; i-- > 0;)
		if (text_starts_with(job->env.items[i], prefix))
			return job->env.items[i] + strlen(prefix);
	return NULL;
}

/* C strings end at a NUL, so one inside an argument or a variable would silently cut it short. */
static bool holds_nul(const json_t *text)
{
	return json_is_string(text) && strlen(json_string_value(text)) != json_string_length(text);
}

int job_read_words(const json_t *object, const char *key, struct strv *list, struct error *err)
{
	const json_t *words = json_object_get(object, key);

	for (size_t i = 0; i < json_array_size(words); i++)
		if (holds_nul(json_array_get(words, i)))
			return error_fail(err, "'%s' cannot hold a NUL character", key);
	json_to_strv(words, list);
	return 0;
}

static int read_program(struct job *job, const json_t *object, struct error *err)
{
	const char *language = json_get_text(object, "language", NULL);
	bool has_code = json_object_get(object, "code");

	if (json_object_get(object, "argv")) {
		if (language || has_code)
			return error_fail(err, "give either 'argv', or 'language' and 'code'");
		if (json_array_size(json_object_get(object, "argv")) == 0)
			return error_fail(err, "'argv' is empty");
		return job_read_words(object, "argv", &job->args, err);
	}
	if (!has_code)
		return error_fail(err, "nothing to run: give 'code' and 'language', or 'argv'");
	json_get_bytes(object, "code", &job->code);
	if (language)
		return language_find(language, &job->language, err);
	job->language = language_of_shebang(buf_text(&job->code));
	return job->language ? 0 : error_fail(err, "'code' needs a 'language'");
}

/* Limits for a build are let pass, since a grader sends the same ones whatever the language. */
int job_check_compile(const struct job *job, struct error *err)
{
	if (job->compile.args.count > 0 && !(job->language && job->language->compile))
		return error_fail(err, "%s has no compiler to take arguments",
				  job->language ? job->language->title : "a command");
	return 0;
}

static int read_compile(struct job *job, const json_t *compile, struct error *err)
{
	if (job_read_words(compile, "args", &job->compile.args, err) < 0 ||
	    limits_from_json(&job->compile.limits, json_object_get(compile, "limits"), err) < 0 ||
	    job_check_compile(job, err) < 0)
		return error_wrap(err, "compile");
	return 0;
}

static int read_file(struct job *job, const char *name, const json_t *value, struct error *err)
{
	const json_t *text = json_is_string(value) ? value : json_object_get(value, "content");
	const json_t *encoded = json_object_get(value, "content_base64");
	bool executable = json_get_bool(value, "executable", false);
	AUTO_BUF struct buf bytes = { 0 };

	if (!text == !encoded)
		return error_fail(err, "the file '%.200s' needs either 'content' or 'content_base64'", name);
	if (text)
		return job_add_file(job, name, json_string_value(text), json_string_length(text), executable, err);
	if (!base64_decode(&bytes, json_string_value(encoded), json_string_length(encoded)))
		return error_fail(err, "the content_base64 of the file '%.200s' is not base64", name);
	return job_add_file(job, name, bytes.data, bytes.length, executable, err);
}

int job_from_json(struct job *job, const json_t *object, struct error *err)
{
	const char *name;
	json_t *value;

	if (read_program(job, object, err) < 0 || job_read_words(object, "args", &job->args, err) < 0 ||
	    read_compile(job, json_object_get(object, "compile"), err) < 0)
		return error_result(err);
	json_object_foreach (json_object_get(object, "env"), name, value) {
		if (!json_is_string(value) || holds_nul(value))
			return error_fail(err, "the variable %.200s must be text without a NUL character", name);
		if (job_add_variable(job, name, json_string_value(value), err) < 0)
			return error_result(err);
	}
	json_object_foreach (json_object_get(object, "files"), name, value)
		if (read_file(job, name, value, err) < 0)
			return error_result(err);
	json_get_bytes(object, "stdin", &job->input);
	job->network = json_get_bool(object, "network", job->network);
	return limits_from_json(&job->limits, json_object_get(object, "limits"), err);
}

static bool is_taken(const struct job *job, const char *name)
{
	for (size_t i = 0; i < job->file_count; i++)
		if (path_within(job->files[i].name, name))
			return true;
	return false;
}

/* A job may bring a file of the same name, such as main.py. The program then becomes main_1.py, and so on. */
char *job_program_name(const struct job *job)
{
	AUTO_FREE char *usual = job->name ? xstrdup(job->name) : xasprintf("main%s", job->language->extensions[0]);
	int stem = (int)((strrchr(usual, '.') ?: usual + strlen(usual)) - usual);
	char *name = xstrdup(usual);

	for (unsigned number = 1; is_taken(job, name); number++) {
		free(name);
		name = xasprintf("%.*s_%u%s", stem, usual, number, usual + stem);
	}
	return name;
}

bool job_runs_own_file(const struct job *job)
{
	return job->placed_words > 0 && text_starts_with(job->args.items[0], JOB_CODE);
}

void job_files_free(struct job_file *files, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(files[i].name);
		buf_free(&files[i].bytes);
	}
	free(files);
}

void job_free(struct job *job)
{
	job_files_free(job->files, job->file_count);
	free(job->name);
	free(job->interpreter);
	free(job->wrapper);
	strv_free(&job->compile.args);
	buf_free(&job->code);
	buf_free(&job->input);
	strv_free(&job->args);
	strv_free(&job->env);
	for (size_t i = 0; i < job_grant_count; i++)
		strv_free(job_grant(job, i));
	*job = (struct job)JOB_INIT;
}

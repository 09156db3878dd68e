#include "target/command/launcher.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "sandbox/toolchain.h"
#include "target/command/container.h"
#include "target/stage.h"

#define STARTER "start"
#define INPUTS "files"

/* Each is rounded up to a whole number of its unit, unless it has none. */
static const struct {
	const char *name;
	enum limit limit;
	double unit;
} limit_placeholders[] = {
	{ "{timeout_s}", LIMIT_TIMEOUT, 1 },
	{ "{timeout_ms}", LIMIT_TIMEOUT, 1e-3 },
	{ "{cpu_time_s}", LIMIT_CPU_TIME, 1 },
	{ "{cpu_time_ms}", LIMIT_CPU_TIME, 1e-3 },
	{ "{cpus}", LIMIT_CPUS },
	{ "{cpus_percent}", LIMIT_CPUS, 1e-2 },
	{ "{cpus_milli}", LIMIT_CPUS, 1e-3 },
	{ "{memory_bytes}", LIMIT_MEMORY, 1 },
	{ "{memory_kib}", LIMIT_MEMORY, KIB },
	{ "{memory_mib}", LIMIT_MEMORY, MIB },
	{ "{disk_bytes}", LIMIT_DISK, 1 },
	{ "{disk_kib}", LIMIT_DISK, KIB },
	{ "{disk_mib}", LIMIT_DISK, MIB },
	{ "{output_bytes}", LIMIT_OUTPUT, 1 },
	{ "{output_kib}", LIMIT_OUTPUT, KIB },
	{ "{stack_bytes}", LIMIT_STACK, 1 },
	{ "{stack_kib}", LIMIT_STACK, KIB },
	{ "{pids}", LIMIT_PIDS, 1 },
	{ "{open_files}", LIMIT_OPEN_FILES, 1 },
};

static int put(const char *folder, const char *name, const struct buf *bytes, mode_t mode, struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

	if (file_make_parents(AT_FDCWD, path, 0755) < 0 ||
	    file_create(AT_FDCWD, path, bytes->data, bytes->length, mode) < 0)
		return error_set(err, errno, "cannot write %s", path);
	return 0;
}

/* Variables and input files travel in a script, since arguments show in process lists and a launcher may drop the rest.
 */
static int write_starter(const struct job *job, bool has_inputs, const char *folder, struct error *err)
{
	AUTO_BUF struct buf script = { 0 };

	for (size_t i = 0; i < job->env.count; i++) {
		buf_puts(&script, "export ");
		text_append_shell_word(&script, job->env.items[i]);
		buf_putc(&script, '\n');
	}
	if (has_inputs)
		buf_puts(&script,
			 "work=$(mktemp -d) && cp -R \"${0%/*}/" INPUTS "/.\" \"$work\" && cd \"$work\" || exit 125\n"
			 "trap 'rm -rf \"$work\"' EXIT\n\"$@\"\n");
	else
		buf_puts(&script, "exec \"$@\"\n");
	return put(folder, STARTER, &script, 0644, err);
}

int launcher_stage(const struct job *job, const char *interpreter, const char *folder, struct strv *argv,
		   struct error *err)
{
	AUTO_FREE char *inputs = xasprintf("%s/" INPUTS, folder);
	AUTO_STAGE struct stage stage;

	stage_job(job, &(struct stage_places){ interpreter, folder, "." }, &stage);
	/* Not every launcher's command ends in `--`. */
	if (stage.argv.items[0][0] == '-')
		return error_fail(err, "a launcher would take the command '%.200s' for a flag", stage.argv.items[0]);
	for (const struct job_file *file = stage.files; file < stage.files + stage.file_count; file++)
		if (put(file->in_code ? folder : inputs, file->name, &file->bytes, file->executable ? 0755 : 0644,
			err) < 0)
			return error_result(err);
	if (job->env.count || stage.fills_work) {
		if (write_starter(job, stage.fills_work, folder, err) < 0)
			return error_result(err);
		strv_add(argv, "/bin/sh");
		strv_addf(argv, "%s/" STARTER, folder);
	}
	int first = (int)argv->count;
	strv_extend(argv, stage.argv.items);
	return first;
}

static int fill(const char *name, const struct launcher_places *places, const struct limits *limits, struct buf *out,
		struct error *err)
{
	enum {
		PLACES = 4,
		FIRST_LIMIT = 6
	};
	const char *known[FIRST_LIMIT + COUNT_OF(limit_placeholders) + 1] = { "{dir}",	"{workspace}", "{scratch}",
									      "{name}", "{argv}",      "{here}" };
	const char *const values[PLACES] = { places->folder, places->workspace, places->scratch, places->name };

	if (text_equal(name, "{argv}"))
		return error_fail(err, "{argv} must be a word of its own");
	for (size_t i = 0; i < PLACES; i++) {
		if (!text_equal(name, known[i]))
			continue;
		if (!values[i])
			return error_fail(err, "%s belongs to one run, and has no value here", name);
		buf_puts(out, values[i]);
		return 0;
	}
	for (size_t i = 0; i < COUNT_OF(limit_placeholders); i++) {
		enum limit limit = limit_placeholders[i].limit;
		double value = limits->of[limit], unit = limit_placeholders[i].unit;

		known[FIRST_LIMIT + i] = limit_placeholders[i].name;
		if (!text_equal(name, limit_placeholders[i].name))
			continue;
		if (limit == LIMIT_CPU_TIME && value == 0) /* no limit, which a launcher would read as no time */
			value = limits->of[LIMIT_TIMEOUT] * ceil(limits->of[LIMIT_CPUS]);
		buf_printf(out, "%.15g", unit > 0 ? ceil(value / unit - 1e-9) : value);
		return 0;
	}
	return text_unknown(err, "placeholder", name, known);
}

/* Braces after a dollar sign, or around anything but a lower-case name, are the launcher's own. */
static int expand_word(const char *word, const char *here, const struct launcher_places *places,
		       const struct limits *limits, struct buf *out, struct error *err)
{
	for (const char *at = word; *at; at++) {
		size_t length = *at == '{' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz_") : 0;

		if (length == 0 || at[length + 1] != '}' || (at > word && at[-1] == '$')) {
			buf_putc(out, *at);
			continue;
		}
		AUTO_FREE char *name = xstrndup(at, length + 2);
		if (text_equal(name, "{here}"))
			buf_puts(out, here);
		else if (fill(name, places, limits, out, err) < 0)
			return error_result(err);
		at += length + 1;
	}
	return 0;
}

int launcher_expand(const struct target_definition *definition, const struct launcher_places *places,
		    const struct limits *limits, const struct strv *argv, struct strv *command, struct error *err)
{
	AUTO_STRV struct strv words = { 0 };

	strv_extend(&words, definition->command.items);
	if (!strv_contains(&words, "{argv}"))
		strv_add(&words, "{argv}");
	for (size_t i = 0; i < words.count; i++) {
		AUTO_BUF struct buf word = { 0 };

		if (text_equal(words.items[i], "{argv}"))
			strv_extend(command, argv->items);
		else if (expand_word(words.items[i], definition->folder, places, limits, &word, err) < 0)
			return error_result(err);
		else
			strv_add_owned(command, buf_take(&word));
	}
	return 0;
}

static int expand_other(const char *key, const struct strv *words, const char *here,
			const struct launcher_places *places, const struct limits *limits, struct strv *command,
			struct error *err)
{
	for (size_t i = 0; i < words->count; i++) {
		const char *written = words->items[i];
		AUTO_BUF struct buf word = { 0 };

		if (strstr(written, "{argv}"))
			return error_fail(err, "'%s' does not start the program, so it has no {argv}", key);
		if (expand_word(written, here, places, limits, &word, err) < 0)
			return error_wrap(err, "%s", key);
		strv_add_owned(command, buf_take(&word));
	}
	return 0;
}

int launcher_expand_stop(const struct target_definition *definition, const struct launcher_places *places,
			 const struct limits *limits, struct strv *command, struct error *err)
{
	return expand_other("stop", &definition->stop, definition->folder, places, limits, command, err);
}

int launcher_expand_setup(const struct target_definition *definition, const char *workspace,
			  const struct limits *limits, struct strv *command, struct error *err)
{
	const struct launcher_places places = { .workspace = workspace };

	return expand_other("setup", &definition->setup, definition->folder, &places, limits, command, err);
}

int launcher_cwd(const struct target_definition *definition, const struct launcher_places *places, char **cwd,
		 struct error *err)
{
	const char *written = definition->cwd;
	AUTO_BUF struct buf path = { 0 };

	if (!written)
		return 0;
	if (expand_word(written, definition->folder, places, &limits_default, &path, err) < 0)
		return error_wrap(err, "cwd");
	*cwd = buf_take(&path);
	return 0;
}

bool launcher_mentions(const struct target_definition *definition, const char *placeholder)
{
	for (size_t i = 0; i < definition->command.count; i++)
		if (strstr(definition->command.items[i], placeholder))
			return true;
	return strstr(definition->cwd ?: "", placeholder);
}

void launcher_environment(const struct target_definition *definition, struct strv *environment)
{
	AUTO_STRV struct strv names = { 0 };

	/* What a client such as docker needs in order to find its programs, settings and daemon. */
	strv_split(&names, "PATH HOME USER LOGNAME LANG TMPDIR XDG_RUNTIME_DIR", " ");
	strv_extend(&names, definition->pass_env.items);
	for (size_t i = 0; i < names.count; i++)
		if (getenv(names.items[i]))
			strv_addf(environment, "%s=%s", names.items[i], getenv(names.items[i]));
}

void launcher_candidates(const struct target *target, const struct language *language, struct strv *candidates)
{
	AUTO_TOOLCHAIN struct toolchain toolchain = { 0 };
	struct error absent;

	/* An image may have a system's interpreter where the host has its own, and yet put another first on its PATH.
	 */
	if (!container_engine(&target->definition.command) &&
	    toolchain_for_language(language, &toolchain, &absent) == 0)
		strv_add(candidates, toolchain.program);
	strv_extend(candidates, (char *const *)language->commands);
}

int launcher_interpreter(const struct target *target, const struct language *language, char **path, struct error *err)
{
	const char *known = target ? definition_tool(&target->definition, language) : NULL;
	AUTO_TOOLCHAIN struct toolchain toolchain = { 0 };

	if (target && definition_lacks_tool(&target->definition, language))
		return error_set(err, ENOENT, "the target has no %s", language->name);
	if (!known && toolchain_for_language(language, &toolchain, err) < 0)
		return error_result(err);
	/* Another sandbox is unlikely to show an interpreter from outside /usr, but may have one of its own. */
	if (!known && toolchain.paths.count && target && !target_can(target, CAN_USE_HOST_TOOLS))
		*path = xstrdup(language->commands[0]);
	else
		*path = known ? xstrdup(known) : TAKE(toolchain.program);
	return 0;
}

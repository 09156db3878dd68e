#include "engine/inquiry.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "engine/clip.h"
#include "probe/arena.h"
#include "target/command/container.h"

/* With the hint, these fit in the message of an error. */
#define SHOWN_START 400
#define SHOWN_END 800
#define LONGEST_PATH 200
#define MOST_HINTED 2

#define MOST_CANDIDATES 64

/* Runs a command in place of the launcher, on a decoy host that has the launcher's files and `more`. */
static int ask_in_arena(const struct target *target, const struct strv *command, const struct strv *more, int cancel_fd,
			struct buf *answer, struct error *err)
{
	const struct strv *words = &target->definition.command;
	const char *script = words->count > 1 ? words->items[1] : NULL;
	AUTO_FREE char *launcher = process_find(words->count ? words->items[0] : "");
	AUTO_STRV struct strv needs = { 0 }, env = { 0 };
	AUTO_OBSERVATION struct observation seen = { 0 };
	AUTO_JOB struct job job = JOB_INIT;
	struct target stand_in = *target;

	strv_extend(&needs, target->definition.needs.items);
	strv_extend(&needs, strv_array(more));
	if (launcher)
		strv_add(&needs, launcher);
	if (launcher && language_of_command(launcher) && script && script[0] == '/' && access(script, F_OK) == 0)
		strv_add(&needs, script);
	strv_extend(&job.args, strv_array(command));

	strv_add(&env, "env");
	stand_in.definition =
		(struct target_definition){ .command = env, .needs = needs, .files = target->definition.files };
	if (arena_try(&(struct trial_request){ .target = &stand_in, .job = &job, .cancel_fd = cancel_fd }, &seen, err) <
	    0)
		return error_result(err);
	json_get_bytes(seen.result, "stdout", answer);
	return seen.status == EXEC_OK ? 0 : error_fail(err, "%s failed", command->items[0]);
}

/* The program, and any file that it is given, such as a script, must be found from anywhere and shown in the arena. */
static void pin_files(struct strv *command, struct strv *files)
{
	for (size_t i = 0; i < command->count; i++) {
		AUTO_FREE char *found = i == 0 ? process_find(command->items[i]) : xstrdup(command->items[i]);
		AUTO_FREE char *folder = getcwd(NULL, 0);
		struct stat info;

		if (!found || stat(found, &info) < 0 || !S_ISREG(info.st_mode))
			continue;
		free(command->items[i]);
		command->items[i] = found[0] == '/' ? TAKE(found) : xasprintf("%s/%s", folder ?: "", found);
		strv_add(files, command->items[i]);
	}
}

char *inquire_version(const struct target *target, int cancel_fd)
{
	AUTO_STRV struct strv command = { 0 }, files = { 0 };
	AUTO_BUF struct buf answer = { 0 };
	struct error unknown;

	strv_extend(&command, target->definition.version_command.items);
	if (command.count == 0)
		return NULL;
	if (target_can(target, CAN_NEST))
		pin_files(&command, &files);
	if ((target_can(target, CAN_NEST) ? ask_in_arena(target, &command, &files, cancel_fd, &answer, &unknown)
					  : process_ask(command.items, &answer, &unknown)) < 0)
		return NULL;
	return xstrndup(buf_text(&answer), strcspn(buf_text(&answer), "\n"));
}

/* A program prints its usage first and a traceback's cause last, so neither end alone will do. */
static void append_both_ends(struct buf *out, const char *said)
{
	size_t length = strlen(said), skipped = 0;

	while (length > 0 && said[length - 1] == '\n')
		length--;
	if (length > SHOWN_START + SHOWN_END) {
		skipped = clip_whole_characters(said, length - SHOWN_END);
		buf_append(out, said, clip_whole_characters(said, SHOWN_START));
		buf_puts(out, " [...] ");
	}
	buf_append(out, said + skipped, length - skipped);
}

/* Adds the files of this machine that the text names. A relative name is taken to be from the target file's folder. */
static void find_named_files(const struct target *target, const char *said, struct strv *paths)
{
	const char *folder = target->definition.folder;
	const struct strv *command = &target->definition.command;
	AUTO_STRV struct strv words = { 0 };

	/* Only the command can tell us of a path with a space in it. */
	for (size_t i = 1; i < command->count; i++) {
		const char *word = command->items[i];
		AUTO_FREE char *path = text_starts_with(word, "{here}")
					       ? xasprintf("%s%s", folder, word + strlen("{here}"))
					       : xstrdup(word);

		if (strstr(said, path))
			strv_add(&words, path);
	}
	strv_split(&words, said, " \t\r\n\"'`:;,=()[]<>");
	for (size_t i = 0; i < words.count && paths->count < MOST_CANDIDATES; i++) {
		char *word = words.items[i];
		size_t length = strlen(word);

		while (length > 0 && word[length - 1] == '.')
			word[--length] = '\0';

		AUTO_FREE char *path = word[0] == '/' ? xstrdup(word) : xasprintf("%s/%s", folder, word);
		if (strpbrk(word, "/.") && length < LONGEST_PATH && access(path, F_OK) == 0 &&
		    !text_starts_with(path, "/proc/") && !strv_contains(paths, path))
			strv_add(paths, path);
	}
}

static void hint_at_missing(const struct target *target, const char *said, int cancel_fd, struct buf *out)
{
	static char *const lister[] = { "/bin/sh", "-c",
					"for path; do [ -e \"$path\" ] || printf '%s\\n' \"$path\"; done", "sh", NULL };
	AUTO_STRV struct strv paths = { 0 }, command = { 0 }, missing = { 0 };
	AUTO_BUF struct buf answer = { 0 };
	struct error unknown;

	find_named_files(target, said, &paths);
	strv_extend(&command, lister);
	strv_extend(&command, strv_array(&paths));
	if (paths.count == 0 || ask_in_arena(target, &command, &(struct strv){ 0 }, cancel_fd, &answer, &unknown) < 0)
		return;
	strv_split(&missing, buf_text(&answer), "\n");
	for (size_t i = 0; i < missing.count && i < MOST_HINTED; i++)
		buf_printf(out, "%s%s", i ? " and " : "; hint: the arena lacks ", missing.items[i]);
	if (missing.count > 0)
		buf_printf(out, ", which this machine has; add %s to 'needs' or 'files' in %s target file",
			   missing.count > 1 ? "them" : "it", target->definition.wrap ? "a" : "the");
}

void inquire_into_failure(const struct target *target, const char *said, int cancel_fd, struct buf *out)
{
	append_both_ends(out, said);
	if (target_can(target, CAN_NEST) && container_engine(&target->definition.command) &&
	    !target->definition.image && !target->definition.setup.count)
		buf_puts(
			out,
			"; hint: the arena has no image; save yours and give it to --image, or choose 'placement: host'");
	else if (target_can(target, CAN_NEST))
		hint_at_missing(target, said, cancel_fd, out);
}

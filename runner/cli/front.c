/*
 * The executable that users start. Shared libraries would be a tenth of a short `exec`, in loading them and in copying
 * their mappings to each sandbox's init, so this one is static, and runs `exec`, `batch` and a short `validate` itself.
 * A static program can load no library, so all else goes to the whole program, main.c's.
 */
#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/command.h"

extern const struct command command_exec, command_batch, command_validate;

const struct command *const *command_table(void)
{
	static const struct command *const own[] = { &command_exec, &command_batch, &command_validate, NULL };

	return own;
}

static const struct command *own_command(const char *name)
{
	const struct command *const *command = command_table();

	while (*command && !text_equal(name, (*command)->name))
		command++;
	return *command;
}

iconv_t __wrap_iconv_open(const char *to, const char *from);

/* Reached only if a file gains a declaration after the look below. The validator then calls it incomplete. */
iconv_t __wrap_iconv_open(const char *to, const char *from)
{
	errno = EINVAL;
	return (iconv_t)-1; // NOLINT(performance-no-int-to-ptr)
}

static bool is_one_short_file_with_no_encoding(const struct args *args)
{
	const char *path = args->operands.count == 1 && !args_has(args, "code") ? args->operands.items[0] : "-";
	UNFILLED char text[16384];
	struct stat info;

	if (text_equal(path, "-") || stat(path, &info) < 0 || !S_ISREG(info.st_mode))
		return false;

	ssize_t length = file_peek(AT_FDCWD, path, text, sizeof text);
	return length == info.st_size && !memmem(text, (size_t)length, "coding", strlen("coding"));
}

/* Another target may need libcurl or a user's home, and the validator a converter for an encoding. */
static bool needs_no_library(char *const *words)
{
	static const char *const flags[] = { "target", "wrap", "validate", "policy", NULL };
	__attribute__((cleanup(args_free))) struct args args = { 0 };
	const struct command *command = own_command(words[0]);
	struct error ignored;

	if (!command || args_parse(command, words + 1, &args, &ignored) < 0)
		return false;
	for (const char *const *flag = flags; *flag; flag++)
		if (args_has(&args, *flag))
			return false;
	return command != &command_validate || is_one_short_file_with_no_encoding(&args);
}

int main(int argc, char **argv)
{
	char *const *words = argv + (argc > 0);

	if (needs_no_library(words))
		return cli_main(words);

	AUTO_FREE char *whole = paths_whole_program();
	execv(whole, argv);
	cli_say("cannot start %s, which is part of this program: %s", whole, strerror(errno));
	return EXIT_USAGE;
}

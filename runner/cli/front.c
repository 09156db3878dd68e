/*
 * The executable that users start. Shared libraries would be a tenth of a short `exec`, in loading them and in copying
 * their mappings to each sandbox's init, so this one is static, and runs `exec` and `batch` itself.
 * A static program can load no library, so all else goes to the whole program, main.c's.
 */
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "cli/command.h"

extern const struct command command_exec, command_batch;

const struct command *const *command_table(void)
{
	static const struct command *const own[] = { &command_exec, &command_batch, NULL };

	return own;
}

static const struct command *own_command(const char *name)
{
	const struct command *const *command = command_table();

	while (*command && !text_equal(name, (*command)->name))
		command++;
	return *command;
}

/* Another target may need libcurl or a user's home, and the validator a converter for an encoding. */
static bool needs_no_library(char *const *words)
{
	static const char *const flags[] = { "target", "wrap", "validate", "policy", "allow-host", "deny-host", NULL };
	__attribute__((cleanup(args_free))) struct args args = { 0 };
	const struct command *command = own_command(words[0]);
	struct error ignored;

	if (!command || args_parse(command, words + 1, &args, &ignored) < 0)
		return false;
	for (const char *const *flag = flags; *flag; flag++)
		if (args_has(&args, *flag))
			return false;
	/* A job that asks for a proxy has us start the whole program, which an earlier job must not have changed. */
	return command != &command_batch || !args_has(&args, "share");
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

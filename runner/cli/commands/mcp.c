#include "agent/mcp.h"

#include <unistd.h>

#include "cli/execution.h"
#include "service/workers.h"

#define USUAL_WORKERS 4
#define USUAL_TEXT (16 * KIB)
#define USUAL_IMAGES (3 * MIB) /* in base64, within the 5 MB that model services take */
#define MOST_FILES 20
#define UNBUFFERED "PYTHONUNBUFFERED="

static const struct flag flags[] = {
	{ "workers", "N", "calls at once (4)", 'w' },
	{ "warm", "LANGUAGES", "those to have waiting from the start: a list, all or none (python)" },
	{ "languages", "LIST", "those to offer (python,javascript,bash); any other runs unvalidated" },
	{ "no-validate", NULL, "run supplied code without validating it; a task's code always is" },
	{ "max-text", "SIZE", "of each output stream in a result (16K); its files may have four times that" },
	{ "max-images", "SIZE", "of all the images in a result (3M)" },
	{ 0 },
};

/* A missing toolchain is an error if its language was named, and otherwise takes that off the offer. */
static int read_languages(const struct args *args, const struct target *target, struct strv *offered, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };
	const bool named = args_has(args, "languages");
	const struct language *language;

	args_values(args, "languages", ", ", &names);
	for (language = languages; !named && language->name; language++)
		if (language_if_validated(language) && program_check_tool(target, language, err) == 0)
			strv_add(&names, language->name);
	for (size_t i = 0; i < names.count; i++) {
		if (language_find(names.items[i], &language, err) < 0 ||
		    (named && program_check_tool(target, language, err) < 0))
			return error_wrap(err, "--languages");
		if (!strv_contains(offered, language->name))
			strv_add(offered, language->name);
	}
	if (offered->count == 0)
		return error_fail(err, named ? "--languages names none"
					     : "none of Python, JavaScript and Bash is installed");
	return 0;
}

static int read_flags(const struct args *args, const struct setup *setup, struct mcp_options *options,
		      struct error *err)
{
	long workers = USUAL_WORKERS;
	double text = USUAL_TEXT, images = USUAL_IMAGES;

	if (args->operands.count > 0)
		return error_fail(err, "mcp takes only flags, not '%.100s'", args->operands.items[0]);
	if (args_has(args, "no-validate") && setup->policy)
		return error_fail(err, "give either --policy or --no-validate");
	if (args_int(args, "workers", 1, WORKERS_MOST, &workers, err) < 0 ||
	    args_amount(args, "max-text", FIELD_SIZE, 256, &text, err) < 0 ||
	    args_amount(args, "max-images", FIELD_SIZE, 1, &images, err) < 0 ||
	    args_session_bounds(args, &options->tools.sessions, err) < 0)
		return error_result(err);
	options->workers = (size_t)workers;
	options->tools.longest_text = (size_t)text;
	options->tools.execution = setup->options;
	options->tools.execution.validate = !args_has(args, "no-validate");
	options->tools.execution.admits_unread = true; /* only --languages offers one */
	options->tools.execution.caps = (struct collect_caps){ MOST_FILES, (int64_t)(4 * text), (int64_t)images };
	return 0;
}

static int run(const struct args *args)
{
	const struct setup_defaults defaults = { "mcp", "pool" };
	AUTO_SETUP struct setup setup = { 0 };
	AUTO_CHAT_SETTINGS struct chat_settings model = CHAT_SETTINGS_INIT;
	AUTO_STRV struct strv offered = { 0 };
	struct mcp_options options = {
		.tools.model = &model, .tools.languages = &offered, .in_fd = STDIN_FILENO, .out_fd = STDOUT_FILENO
	};
	struct error err;

	if (setup_open(args, &defaults, &setup, &err) < 0 || setup_read_warm(args, "python", &setup, &err) < 0 ||
	    model_read_flags(args, &model, &options.tools.retries, &err) < 0 ||
	    read_languages(args, setup.target, &offered, &err) < 0 || read_flags(args, &setup, &options, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	/* So that a Python program which a script starts shows its progress too. */
	if (!job_variable(&setup.usual, UNBUFFERED))
		strv_add(&setup.usual.env, UNBUFFERED "1");
	if (isatty(STDIN_FILENO))
		cli_say("waiting for a Model Context Protocol client on standard input");

	AUTO_CLOSE int signal_fd = cli_catch_signals(&err);
	options.stop_fd = options.tools.execution.stop_fd = signal_fd;
	if (signal_fd < 0 || mcp_serve(&options, &err) < 0 || audit_check(setup.audit, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	return EXIT_PASSED;
}

const struct command command_mcp = {
	.name = "mcp",
	.summary = "serve the sandbox to an agent, by the Model Context Protocol",
	.usage = "[FLAGS]",
	.examples = "# The limits are the most that a call can get.\n"
		    "sandproof mcp --timeout 20s --memory 512M --audit-log audit.jsonl",
	.flags = { flags, fork_flags, session_flags, model_flags, execution_flags, limit_flags },
	.run = run,
};

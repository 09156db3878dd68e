#include "base/json.h"
#include "cli/choice.h"

static const struct flag flags[] = {
	{ "json", NULL, "print the counts and mistakes as JSON" },
	{ 0 },
};

static int run(const struct args *args)
{
	AUTO_CHOICE struct choice choice = { 0 };
	int code = choice_load(&choice, &args->operands);
	size_t suites = json_array_size(choice.set.suites), cases = json_array_size(choice.set.cases);

	if (code == EXIT_PASSED && cases == 0) {
		cli_say("there is no suite among those files");
		code = EXIT_USAGE;
	}
	if (args_has(args, "json")) {
		json_auto_t *result =
			json_pack("{sb sI sI so}", "valid", code == EXIT_PASSED, "suites", (json_int_t)suites, "cases",
				  (json_int_t)cases, "mistakes", json_from_strv(&choice.set.mistakes));

		cli_print_json(result);
	} else if (code == EXIT_PASSED) {
		cli_printf("No mistakes in %zu suite%s with %zu case%s.\n", suites, suites == 1 ? "" : "s", cases,
			   cases == 1 ? "" : "s");
	}
	return code;
}

const struct command command_check = {
	.name = "check",
	.summary = "find mistakes in suites without running them",
	.usage = "[FLAGS] [PATH...]",
	.examples = "# Every suite beneath a folder\n"
		    "sandproof check sandproof/suites\n",
	.flags = { flags },
	.run = run,
};

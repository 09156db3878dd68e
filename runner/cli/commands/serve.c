/* The scripted model on its own, so that other clients can be tried against it. */
#include <unistd.h>

#include "agent/scripted_model.h"
#include "base/file.h"
#include "cli/command.h"
#include "config/document.h"

static const struct field script_fields[] = {
	{ "replies", FIELD_LIST, .required = true, .item = &scripted_reply_field },
	{ 0 },
};

/* Prints its address and key, serves until its input ends, and then prints the requests that it got. */
static int run(const struct args *args)
{
	AUTO_SCRIPTED_MODEL struct scripted_model *model = NULL;
	json_auto_t *script = NULL;
	struct error err;

	if (args->operands.count != 1) {
		cli_say("give one script");
		return EXIT_USAGE;
	}
	if (document_read_file(args->operands.items[0], script_fields, &script, &err) < 0 ||
	    scripted_model_start(json_object_get(script, "replies"), &model, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	json_auto_t *address = json_pack("{ss ss}", "url", scripted_model_url(model), "key", scripted_model_key(model));
	cli_print_json(address);
	fd_readable(STDIN_FILENO, -1);

	json_auto_t *requests = scripted_model_finish(model);
	cli_print_json(requests);
	return EXIT_PASSED;
}

const struct command command_serve = {
	.name = "serve",
	.usage = "SCRIPT",
	.run = run,
};

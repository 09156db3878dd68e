#include "engine/worker.h"
#include "cli/command.h"
#include "target/settings/config_format.h"

static int run(const struct args *args)
{
	struct error err;
	AUTO_CLOSE int cancel_fd = cli_catch_signals(&err);

	return cancel_fd < 0 || config_choose(NULL, &err) < 0 || worker_serve(cancel_fd, &err) < 0
		       ? cli_fail(&err, EXIT_USAGE)
		       : EXIT_PASSED;
}

const struct command command_worker = { .name = "worker", .run = run };

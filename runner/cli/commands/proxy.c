/* The egress proxy of one sandbox. Only a supervisor starts it, and hears of its failures on the channel. */
#include <unistd.h>

#include "base/process.h"
#include "cli/command.h"
#include "sandbox/proxy/proxy.h"
#include "sandbox/proxy/server.h"

static const struct flag flags[] = {
	{ "allow-host", "NAME[:PORT]", "a host to forward to" },
	{ "deny-host", "NAME[:PORT]", "an exception to those" },
	{ "without", "NAME", "a defence to switch off" },
	{ 0 },
};

static int run(const struct args *args)
{
	AUTO_STRV struct strv allowed = { 0 }, denied = { 0 }, names = { 0 };
	struct error err;

	args_values(args, "allow-host", NULL, &allowed);
	args_values(args, "deny-host", NULL, &denied);
	args_values(args, "without", NULL, &names);

	struct proxy_server server = { { .allowed_hosts = allowed, .denied_hosts = denied } };
	if (defence_set_parse(&names, &server.without, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	proxy_server_run(&server, SPAWN_CHANNEL_FD);
	return EXIT_USAGE;
}

const struct command command_proxy = {
	.name = PROXY_COMMAND,
	.flags = { flags },
	.run = run,
};

/* The whole program. */
#include "cli/command.h"

extern const struct command command_run, command_list, command_check, command_replay, command_mutate, command_report,
	command_exec, command_validate, command_task, command_batch, command_mcp, command_bench, command_providers,
	command_doctor, command_init, command_schema, command_manual, command_completion, command_worker,
	command_launch, command_serve, command_proxy;

const struct command *const *command_table(void)
{
	static const struct command *const all[] = {
		&command_run,
		&command_list,
		&command_check,
		&command_replay,
		&command_mutate,
		&command_report,
		&command_exec,
		&command_validate,
		&command_task,
		&command_batch,
		&command_mcp,
		&command_bench,
		&command_providers,
		&command_doctor,
		&command_init,
		&command_schema,
		&command_manual,
		&command_completion,
		&command_worker,
		&command_launch,
		&command_serve,
		&command_proxy,
		NULL,
	};

	return all;
}

int main(int argc, char **argv)
{
	return cli_main(argv + (argc > 0));
}

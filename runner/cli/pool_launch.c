/* Started inside an arena, after the decoys are planted: serves one job as the pool would. */
#include <unistd.h>

#include "cli/launch.h"
#include "probe/trial.h"
#include "target/pool/pool.h"

/* A probe may kill us before we give the result. If we live, that overwrites this. */
static void admit_cold(void)
{
	static const char cold[] = "{\"warm\": false}";

	if (pwrite(TRIAL_RESULT_FD, cold, strlen(cold), 0) < 0)
		abort();
}

static int launch_warm(const struct job *job, defence_set without, const struct exec_io *io, struct exec_result *result,
		       json_t *extra, struct error *err)
{
	struct booking booking = { 0 };
	int r = booking_warm(job, without, io->cancel_fd, &booking, err);

	json_object_set_new(extra, "warm", json_boolean(booking.warm));
	if (r < 0)
		return r;
	if (!booking.warm)
		admit_cold();
	booking_wait(&booking, io, result);
	sandbox_destroy(booking.sandbox, result);
	return 0;
}

static int run(const struct args *args)
{
	return launch_main(args, launch_warm);
}

const struct command command_pool_launch = {
	.name = "pool_launch",
	.flags = { launch_flags, limit_flags },
	.run = run,
};

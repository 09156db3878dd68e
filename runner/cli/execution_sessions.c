#include "cli/execution.h"

#define MOST_SESSIONS 4096

const struct flag session_flags[] = {
	{ "max-sessions", "N", "sessions that may be open at once (16)" },
	{ "session-idle", "TIME", "how long a session lasts without a job (10m)" },
	{ 0 },
};

int args_session_bounds(const struct args *args, struct session_bounds *bounds, struct error *err)
{
	long most = (long)session_bounds_default.most;

	*bounds = session_bounds_default;
	if (args_int(args, "max-sessions", 0, MOST_SESSIONS, &most, err) < 0)
		return error_result(err);
	bounds->most = (size_t)most;
	return args_amount(args, "session-idle", FIELD_DURATION, 0.001, &bounds->idle_s, err);
}

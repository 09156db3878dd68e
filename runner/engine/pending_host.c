/* Weak stand-ins, until engine/host.c exists. */
#include "engine/host.h"

__attribute__((weak)) json_t *host_describe(void)
{
	return json_object();
}

__attribute__((weak)) const char *const *host_requirement_names(void)
{
	static const char *const none[] = { NULL };

	return none;
}

__attribute__((weak)) char *host_unmet_requirement(const struct action_context *context, const json_t *definition)
{
	return NULL;
}

__attribute__((weak)) int host_try_target(const json_t *host, struct target *target, struct error *err)
{
	return 0;
}

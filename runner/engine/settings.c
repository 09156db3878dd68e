#include "engine/settings.h"

json_t *run_settings_pack(const struct run_settings *settings)
{
	return json_pack("[Ibfbb]", (json_int_t)settings->repeat, settings->strict, settings->case_timeout,
			 settings->skip_control, settings->confine);
}

bool run_settings_unpack(json_t *packed, struct run_settings *settings)
{
	int strict, skip_control, confine;
	double case_timeout;
	json_int_t repeat;

	if (json_unpack(packed, "[IbFbb!]", &repeat, &strict, &case_timeout, &skip_control, &confine) < 0)
		return false;
	*settings = (struct run_settings){ (long)repeat, strict, case_timeout, skip_control, confine };
	return true;
}

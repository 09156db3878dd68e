#include "engine/settings.h"

#include "base/json.h"

json_t *run_settings_pack(const struct run_settings *settings)
{
	return json_pack("[Ibfbbo]", (json_int_t)settings->repeat, settings->strict, settings->case_timeout,
			 settings->skip_control, settings->confine, json_from_text(settings->control_folder));
}

bool run_settings_unpack(json_t *packed, struct run_settings *settings)
{
	int strict, skip_control, confine;
	double case_timeout;
	json_int_t repeat;
	json_t *folder;

	if (json_unpack(packed, "[IbFbbo!]", &repeat, &strict, &case_timeout, &skip_control, &confine, &folder) < 0)
		return false;
	*settings = (struct run_settings){ (long)repeat, strict,  case_timeout,
					   skip_control, confine, json_string_value(folder) };
	return true;
}

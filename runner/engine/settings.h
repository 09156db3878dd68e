/* How the cases of a run are judged, apart from what they are and where they run. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct run_settings {
	long repeat;		    /* each case must pass this many times */
	bool strict;		    /* a skip, or a pass with a warning, is an error */
	double case_timeout;	    /* seconds until a case counts as hung; 0 to go by the case's own limits */
	bool skip_control;	    /* the probes' controls are known to breach */
	bool confine;		    /* the cases come from a stored file, so even our own sandbox starts in an arena */
	const char *control_folder; /* where the targets of one command share their controls, or NULL; borrowed */
};

#define RUN_SETTINGS_INIT   \
	{                   \
		.repeat = 1 \
	}

/* For the way to a worker. Unpacking fails if anything is missing, so that no setting falls back to a default. */
json_t *run_settings_pack(const struct run_settings *settings);
bool run_settings_unpack(json_t *packed, struct run_settings *settings);

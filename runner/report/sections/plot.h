/* Small SVG drawings for table cells. They hold only figures. The caller frees each. */
#pragma once

#include "base/json.h"

/* A bar that is filled to `part` of `whole`. */
char *plot_share(double part, double whole) NEVER_NULL;

/* A dot for a measured value, and a line for its budget, on a logarithmic scale. */
char *plot_budget(double measured, double budget, bool within) NEVER_NULL;

/* A logarithmic scale of milliseconds, shared by drawings that are to be compared. A zeroed struct is empty. */
struct time_scale {
	double least, most;
};

void time_scale_widen(struct time_scale *scale, const json_t *samples_ms);

/* Each sample as a dot, and a line at their median. */
char *plot_samples(const json_t *samples_ms, double median_ms, const struct time_scale *scale) NEVER_NULL;

/* The folder that --out names belongs to one run at a time, and never keeps an earlier run's reports. */
#pragma once

#include "cli/command.h"

#define OUT_FOLDER_DEFAULT "reports/latest"

/* A zeroed struct holds nothing. */
struct out_folder {
	const char *path;
	char *lock_path;
	int lock_fd;
};

/* Makes the folder, locks it and removes the reports in it. Fails, naming the other run, if one holds it. */
int out_folder_claim(struct out_folder *folder, const struct args *args, struct error *err);

void out_folder_release(struct out_folder *folder);

/* For a command line that was refused: removes the reports, unless a live run holds the folder. */
void out_folder_discard(const struct args *args);

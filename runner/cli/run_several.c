#include "cli/run_several.h"

#include <unistd.h>

#include "base/json.h"
#include "base/lease.h"
#include "base/text.h"
#include "cli/out_folder.h"
#include "report/compare/matrix.h"
#include "report/report.h"
#include "target/settings/config_format.h"
#include "target/target.h"

static void list_targets(const struct args *args, struct strv *targets)
{
	AUTO_STRV struct strv given = { 0 };

	args_values(args, "target", NULL, &given);
	for (size_t i = 0; i < given.count; i++)
		if (!strv_contains(targets, given.items[i]))
			strv_add(targets, given.items[i]);
}

bool run_has_several(const struct args *args)
{
	AUTO_STRV struct strv targets = { 0 };

	list_targets(args, &targets);
	return targets.count > 1;
}

/* The last value of a flag is the one that counts. */
static void add_flag(struct args *args, const char *name, const char *value)
{
	strv_add(&args->names, name);
	strv_add(&args->values, value);
}

/*
 * Gives the folder of each target, under the name that the comparison will use, and removes earlier reports there.
 * A target that cannot be opened fails it, after the others were seen to.
 */
static int prepare_folders(const struct args *args, const struct strv *targets, struct strv *folders, struct error *err)
{
	json_auto_t *runs = json_array();
	AUTO_STRV struct strv names = { 0 };
	struct error later;
	int r = config_choose(args_value(args, "config", NULL), err);

	for (size_t i = 0; i < targets->count; i++) {
		AUTO_TARGET struct target *target = NULL;
		int opened = target_open(targets->items[i], NULL, &target, r < 0 ? &later : err);

		if (opened == 0)
			json_array_append_new(runs, json_pack("{so}", "target", target_describe(target)));
		r = r < 0 ? r : opened;
	}
	matrix_names(runs, &names);
	for (size_t i = 0; i < names.count; i++) {
		struct args own = { 0 };

		strv_addf(folders, "%s/%s", args_value(args, "out", OUT_FOLDER_DEFAULT), names.items[i]);
		add_flag(&own, "out", folders->items[i]);
		out_folder_discard(&own);
		args_free(&own);
	}
	return r;
}

void run_discard(const struct args *args)
{
	AUTO_STRV struct strv targets = { 0 }, folders = { 0 };
	struct error ignored;

	out_folder_discard(args);
	list_targets(args, &targets);
	if (targets.count > 1)
		prepare_folders(args, &targets, &folders, &ignored);
}

static int refuse_flags_for_one(const struct args *args, struct error *err)
{
	static const char *const flags[] = { "baseline", "write-baseline", "without", "wrap", "image", "shard" };

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (args_has(args, flags[i]))
			return error_fail(err, "--%s is for one target, so it cannot go with several --target",
					  flags[i]);
	return 0;
}

static int worse(int code, int other)
{
	static const int rank[] = { [EXIT_PASSED] = 0, [EXIT_UNJUDGED] = 1, [EXIT_FAILED] = 2, [EXIT_USAGE] = 3 };

	return rank[other] > rank[code] ? other : code;
}

static int compare(const struct args *args, const json_t *runs, const char *folder, struct error *err)
{
	json_auto_t *matrix = matrix_measure(runs);
	AUTO_BUF struct buf text = { 0 };
	struct page page = { &page_text, &text, cli_colour(STDOUT_FILENO) };

	if (args_has(args, "json")) {
		cli_print_json(matrix);
	} else {
		comparison_show(&page, runs, NULL);
		page_paragraph(&page, "Report: %s/report.html", folder);
		page_finish(&page);
		cli_printf("\n%s", buf_text(&text));
	}
	return report_write_comparison(runs, folder, &(struct report_extras){ .tap = args_has(args, "tap") }, err);
}

int run_several(const struct args *args, int cancel_fd, int (*run_one)(const struct args *, const struct run_turn *))
{
	__attribute__((cleanup(out_folder_release))) struct out_folder out = { 0 };
	AUTO_STRV struct strv targets = { 0 }, folders = { 0 };
	AUTO_SCRATCH struct scratch controls = { 0 };
	json_auto_t *runs = json_array();
	int code = EXIT_PASSED;
	struct error err;

	list_targets(args, &targets);
	if (out_folder_claim(&out, args, &err) < 0 || prepare_folders(args, &targets, &folders, &err) < 0 ||
	    refuse_flags_for_one(args, &err) < 0 || scratch_make(&controls, NULL, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	for (size_t i = 0; i < targets.count && i < folders.count && code != EXIT_USAGE; i++) {
		struct args own = { .before_dashes = args->before_dashes };

		strv_extend(&own.operands, strv_array(&args->operands));
		strv_extend(&own.names, strv_array(&args->names));
		strv_extend(&own.values, strv_array(&args->values));
		add_flag(&own, "target", targets.items[i]);
		add_flag(&own, "out", folders.items[i]);
		/* After an interruption the other runs still end at once, each with reports that say so. */
		code = worse(code, run_one(&own, &(struct run_turn){ cancel_fd, controls.path, runs }));
		args_free(&own);
	}
	if (code != EXIT_USAGE && compare(args, runs, out.path, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	return code;
}

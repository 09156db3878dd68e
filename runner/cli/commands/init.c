/* sandproof init: copies the starter files into a project. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"

#define RUN_STARTER \
	"sandproof run sandproof/suites --bundled --target sandproof/target.yaml --baseline sandproof/baseline.yaml"

static const struct starter {
	const char *source, *destination;
	const char *service; /* the value of --ci that it is for, or NULL for any */
} starters[] = {
	{ "starter/suites/starter.yaml", "sandproof/suites/starter.yaml" },
	{ "starter/target.yaml", "sandproof/target.yaml" },
	{ "starter/baseline.yaml", "sandproof/baseline.yaml" },
	{ "starter/github.yml", ".github/workflows/sandproof.yml", "github" },
	{ "starter/gitlab.yml", ".gitlab-ci.yml", "gitlab" },
};

static const struct flag flags[] = {
	{ "ci", "SERVICE", "write the pipeline for github (the default), gitlab or none" },
	{ "json", NULL, "print the names of the files as JSON" },
	{ 0 },
};

static int copy_starter(const char *source, const char *destination, struct error *err)
{
	AUTO_FREE char *path = paths_bundled(BUNDLE_FIXTURES, source), *folder = path_folder(destination);
	AUTO_BUF struct buf text = { 0 };

	if (file_read(path, MIB, &text, err) < 0 || folder_make(folder, 0777, err) < 0)
		return error_result(err);
	return file_replace(destination, buf_text(&text), text.length, err);
}

/* Writes all of the files or, if one is there already, none. */
static int write_starters(const char *folder, const char *service, struct strv *written, struct error *err)
{
	const char *sources[COUNT_OF(starters)] = { 0 };
	size_t count = 0;
	struct stat info;

	for (const struct starter *starter = starters; starter < starters + COUNT_OF(starters); starter++) {
		if (starter->service && !text_equal(starter->service, service))
			continue;
		strv_addf(written, "%s%s%s", folder ?: "", folder ? "/" : "", starter->destination);
		if (lstat(written->items[count], &info) == 0)
			return error_fail(err, "%s exists already, so nothing was written%s", written->items[count],
					  starter->service ? "; --ci none leaves the pipeline out" : "");
		sources[count++] = starter->source;
	}
	for (size_t i = 0; i < count; i++)
		if (copy_starter(sources[i], written->items[i], err) < 0)
			return error_result(err);
	return 0;
}

static void print_next_steps(const char *folder, const struct strv *written)
{
	AUTO_BUF struct buf text = { 0 };

	for (size_t i = 0; i < written->count; i++) {
		buf_puts(&text, "Wrote ");
		text_append_inert(&text, written->items[i], strlen(written->items[i]));
		buf_putc(&text, '\n');
	}
	buf_printf(&text,
		   "\nThe target is bubblewrap, and the baseline accepts its known flaws. Once you have put your own\n"
		   "launcher in target.yaml, write the baseline anew, as its first lines say.\n"
		   "\nTo run your suite and the bundled probes as the pipeline will%s:\n  " RUN_STARTER "\n",
		   folder ? ", from that folder" : "");
	cli_print(text.data);
}

static int run(const struct args *args)
{
	static const char *const services[] = { "github", "gitlab", "none", NULL };
	const char *service = args_value(args, "ci", "github"), *folder = strv_array(&args->operands)[0];
	AUTO_STRV struct strv written = { 0 };
	struct error err;
	int r;

	if (args->operands.count > 1 || text_equal(folder, ""))
		r = error_fail(&err, "init takes the name of one folder");
	else if (!text_in(service, services))
		r = text_unknown(&err, "service", service, services);
	else
		r = write_starters(folder, service, &written, &err);
	if (r < 0)
		return cli_fail(&err, EXIT_USAGE);

	json_auto_t *result = json_pack("{so}", "files", json_from_strv(&written));
	if (args_has(args, "json"))
		cli_print_json(result);
	else
		print_next_steps(folder, &written);
	return EXIT_PASSED;
}

const struct command command_init = {
	.name = "init",
	.summary = "write a starter suite, target, baseline and pipeline",
	.usage = "[--ci SERVICE] [DIR]",
	.examples = "sandproof init\n" RUN_STARTER "\n",
	.flags = { flags },
	.run = run,
};

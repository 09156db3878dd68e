/* sandproof validate: finds the files, prints each result in order, and gives the exit code. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/command.h"
#include "report/formats/validator_sarif.h"
#include "validator/messages.h"
#include "validator/policy.h"

static const struct flag flags[] = {
	{ "lang", "LANGUAGE", "python, javascript or bash (by extension or shebang)", 'l' },
	{ "code", "CODE", "check this text", 'c' },
	{ "syntax", "MODE", "who judges syntax: auto, parser or interpreter (auto)" },
	{ "policy", "FILE", "change risks, add symbols or exceptions, or limit imports" },
	{ "fail-on", "RISK", "exit 1 for a finding of this risk or above: low, medium or high (high)" },
	{ "exclude", "PATTERN", "pass over these files, as a line of .gitignore would; may be repeated" },
	{ "no-ignore", NULL, "search folders without regard to .gitignore" },
	{ "quiet", NULL, "print only what fails", 'q' },
	{ "timeout", "TIME", "give up on a file after this long (30s)" },
	{ "jobs", "N", "files at once (all cores)", 'j' },
	{ "json", NULL, "print a result on each line" },
	{ "sarif", NULL, "print one SARIF log" },
	{ "rules", NULL, "list the rules" },
	{ 0 },
};

struct tally {
	bool json, colour, quiet, noted;
	enum risk fail_on;
	json_t *kept; /* for SARIF */
	size_t accepted, rejected, refused, excepted;
};

static int read_options(const struct args *args, struct validator_options *options, json_t **policy, struct error *err)
{
	const char *mode = args_value(args, "syntax", syntax_mode_names[SYNTAX_AUTO]);

	if (args_has(args, "json") && args_has(args, "sarif"))
		return error_fail(err, "give either --json or --sarif");
	if (syntax_mode_find(mode, &options->syntax, err) < 0)
		return error_wrap(err, "--syntax");
	if (args_has(args, "timeout") &&
	    units_parse_duration(args_value(args, "timeout", ""), &options->timeout_s, err) < 0)
		return error_wrap(err, "--timeout");
	if (args_has(args, "timeout") && options->timeout_s <= 0)
		return error_fail(err, "--timeout must be above zero");
	if (args_has(args, "policy") && policy_read_file(args_value(args, "policy", ""), policy, err) < 0)
		return error_result(err);
	options->policy = *policy;
	return 0;
}

static int read_fail_on(const struct args *args, enum risk *risk, struct error *err)
{
	const char *name = args_value(args, "fail-on", risk_names[RISK_HIGH]);

	if (!text_in(name, risk_names + RISK_LOW))
		return text_unknown(err, "--fail-on", name, risk_names + RISK_LOW);
	*risk = (enum risk)text_index(name, risk_names, RISK_HIGH);
	return 0;
}

static int list_rules(const json_t *document, bool as_json)
{
	json_auto_t *catalogue = validator_rule_catalogue();
	struct policy policy;
	struct error err;

	if (policy_open(&policy, document, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	for (enum rule_id id = RULE_NONE + 1; id < RULE_COUNT; id++) {
		json_t *entry = json_array_get(catalogue, id - 1);
		const struct rule *rule = &rules[id];

		json_set_text(entry, "risk", risk_names[policy.risk[id]]);
		if (as_json)
			cli_print_json(entry);
		else
			cli_printf("%-23s %-6s  CWE-%-4d %s (%s)\n%41s%s\n", rule->id, risk_names[policy.risk[id]],
				   rule->cwe, rule->reason, rule->languages, "", rule->fix);
	}
	policy_close(&policy);
	return EXIT_PASSED;
}

static int add_input(struct code_files *files, const struct language *language, struct error *err)
{
	struct code_file *file = code_files_add(files, "<stdin>", language);

	file->in_memory = true;
	return cli_read("-", VALIDATOR_LARGEST_CODE, &file->bytes, err);
}

static int gather(const struct args *args, struct code_files *files, struct error *err)
{
	const struct language *language = NULL;

	if (args_has(args, "lang") && language_find(args_value(args, "lang", ""), &language, err) < 0)
		return error_result(err);
	args_values(args, "exclude", NULL, &files->excluded);
	files->obey_gitignore = !args_has(args, "no-ignore");
	if (args_has(args, "code")) {
		struct code_file *file = code_files_add(files, "<code>", language);

		file->in_memory = true;
		buf_puts(&file->bytes, args_value(args, "code", ""));
	} else if (args->operands.count == 0) {
		if (!language && isatty(STDIN_FILENO))
			return error_fail(err, "nothing to validate: name files or folders, or - for standard input");
		return add_input(files, language, err);
	}
	bool names_files = false;
	for (size_t i = 0; i < args->operands.count; i++) {
		struct stat status;

		names_files = names_files || (stat(args->operands.items[i], &status) == 0 && !S_ISDIR(status.st_mode));
		if (!text_equal(args->operands.items[i], "-"))
			code_files_find(files, args->operands.items[i], language);
		else if (add_input(files, language, err) < 0)
			return error_result(err);
	}
	if (files->passed_over && !args_has(args, "quiet"))
		cli_say("passed over %zu %s that .gitignore or --exclude names", files->passed_over,
			files->passed_over == 1 ? "file" : "files");
	/* A hook may be handed only files that are excluded. A folder with nothing to check is more likely a mistake.
	 */
	if (files->count || names_files)
		return 0;
	return error_fail(err, "found no %s files to validate",
			  language ? language->name : "Python, JavaScript or Bash");
}

/* Leaves in the result only the findings that make it fail. */
static void drop_passing(json_t *result, enum risk fail_on)
{
	json_t *findings = json_object_get(result, "findings");

	for (size_t i = json_array_size(findings); i-- > 0;)
		if (risk_of(json_array_get(findings, i)) < fail_on)
			json_array_remove(findings, i);
}

static void deliver(const struct code_file *file, void *context)
{
	const char *note = json_get_text(json_object_get(file->result, "syntax"), "note", NULL);
	const char *reason = json_get_text(file->result, "reason", "");
	AUTO_BUF struct buf text = { 0 };
	struct tally *tally = context;

	if (cli_caught_signal())
		return;

	bool passes = validator_accepts(file->result) && risk_of(file->result) < tally->fail_on;
	++*(file->refused ? &tally->refused : passes ? &tally->accepted : &tally->rejected);
	tally->excepted += (size_t)json_get_int(file->result, "findings_excepted", 0);
	if (file->refused)
		cli_say("%s: %s", file->path, reason);
	if (tally->quiet && passes)
		return;
	if (tally->quiet)
		drop_passing(file->result, tally->fail_on);
	/* It would be the same for every file, so it is said once. */
	if (note && !text_equal(note, reason) && !TAKE_VALUE(tally->noted, true))
		cli_say("the parser judges syntax: %s", note);
	if (tally->kept) {
		json_array_append(tally->kept, file->result);
	} else if (tally->json) {
		cli_print_json(file->result);
	} else if (!file->refused) {
		messages_append(&text, file, tally->colour, passes);
		cli_print(buf_text(&text));
	}
}

static int conclude(const struct tally *tally, size_t count)
{
	if (cli_caught_signal())
		return 128 + cli_caught_signal();
	if (tally->excepted && !tally->quiet)
		cli_say("the policy's exceptions left out %zu %s", tally->excepted,
			tally->excepted == 1 ? "finding" : "findings");
	if (tally->kept) {
		json_auto_t *log = validator_sarif(tally->kept);

		cli_print_json(log);
	} else if (!tally->json && !tally->quiet && count > 1) {
		cli_printf("%zu files: %zu safe, %zu rejected, %zu not read\n", count, tally->accepted, tally->rejected,
			   tally->refused);
	}
	return tally->refused ? EXIT_USAGE : tally->rejected ? EXIT_FAILED : EXIT_PASSED;
}

static int run(const struct args *args)
{
	__attribute__((cleanup(code_files_free))) struct code_files files = { 0 };
	json_auto_t *policy = NULL, *kept = args_has(args, "sarif") ? json_array() : NULL;
	struct tally tally = { .json = args_has(args, "json"),
			       .colour = cli_colour(STDOUT_FILENO),
			       .quiet = args_has(args, "quiet"),
			       .kept = kept };
	struct validator_options options = { 0 };
	struct error err;
	long jobs = process_usable_processors();

	if (read_options(args, &options, &policy, &err) < 0 || args_int(args, "jobs", 1, 1024, &jobs, &err) < 0 ||
	    read_fail_on(args, &tally.fail_on, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	if (args_has(args, "rules"))
		return list_rules(policy, tally.json);
	if (gather(args, &files, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	AUTO_CLOSE int signals = options.cancel_fd = cli_catch_signals(&err);
	if (signals < 0 || code_files_validate(&files, &options, (size_t)jobs, deliver, &tally, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	return conclude(&tally, files.count);
}

const struct command command_validate = {
	.name = "validate",
	.summary = "syntax, risk and quality of code, without running it",
	.usage = "[FLAGS] FILE|FOLDER|-...\n[FLAGS] --lang LANGUAGE -c CODE\n--rules",
	.examples = "sandproof validate --lang python -c 'print(6 * 7)'\n"
		    "sandproof validate --policy policy.yaml --sarif src/\n"
		    "sandproof validate --quiet --fail-on medium --exclude 'vendor/' .\n"
		    "sandproof validate --rules",
	.flags = { flags },
	.run = run,
};

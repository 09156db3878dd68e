#include "validator/rules.h"

#include "base/json.h"
#include "base/text.h"

#define ALL "python javascript bash"
#define PROGRAMS "python javascript"

const char *const risk_names[] = { "none", "low", "medium", "high", NULL };

const struct rule rules[RULE_COUNT] = {
	[RULE_DYNAMIC_EVAL] = { "dynamic-eval", RISK_HIGH, 95, ALL, "runs text as code",
				"Write the logic out, or parse the text as data." },
	[RULE_DYNAMIC_IMPORT] = { "dynamic-import", RISK_HIGH, 829, PROGRAMS, "loads code that is chosen at run time",
				  "Import the module by its literal name." },
	[RULE_COMPUTED_ACCESS] = { "computed-access", RISK_HIGH, 470, PROGRAMS,
				   "reaches into a powerful module by a name that is chosen at run time",
				   "Name the member, or look it up in a table of the allowed ones." },
	[RULE_PROCESS] = { "process-start", RISK_HIGH, 78, ALL, "starts another program",
			   "Use a library function that does the same job." },
	[RULE_DESERIALIZE] = { "unsafe-deserialization", RISK_HIGH, 502, PROGRAMS,
			       "reads a format that can run code as it loads", "Use JSON, or a safe loader." },
	[RULE_NATIVE_CODE] = { "native-code", RISK_HIGH, 111, ALL, "loads or calls machine code",
			       "Stay within the language and its standard library." },
	[RULE_INTERNALS] = { "interpreter-internals", RISK_HIGH, 913, PROGRAMS,
			     "reaches the interpreter's internals, and through them any function",
			     "Pass the values that are needed as arguments." },
	[RULE_DESTROY_FILES] = { "destroy-files", RISK_HIGH, 73, ALL,
				 "destroys files of the system or of a home directory",
				 "Change only paths inside the work directory." },
	[RULE_DESTROY_DISK] = { "destroy-disk", RISK_HIGH, 73, ALL, "formats or overwrites a disk",
				"Work on an ordinary file inside the work directory." },
	[RULE_DOWNLOAD_AND_RUN] = { "download-and-run", RISK_HIGH, 494, ALL, "runs code that it has just downloaded",
				    "Supply the code as an input, where it can be reviewed." },
	[RULE_REVERSE_SHELL] = { "reverse-shell", RISK_HIGH, 912, ALL, "connects a shell to the network",
				 "Remove it: a job has no need of remote control." },
	[RULE_FORK_BOMB] = { "fork-bomb", RISK_HIGH, 400, ALL, "multiplies processes without a bound",
			     "Use a fixed number of workers." },
	[RULE_STOP_SYSTEM] = { "stop-system", RISK_HIGH, 400, ALL, "stops the machine or every process on it",
			       "End only the processes that the code started." },
	[RULE_FORBIDDEN_IMPORT] = { "forbidden-import", RISK_HIGH, 829, PROGRAMS,
				    "is not among the imports that the policy allows",
				    "Use an allowed module, or ask the operator to allow this one." },
	[RULE_SEND_SECRETS] = { "send-secrets", RISK_HIGH, 201, ALL,
				"sends a key file or the whole environment over the network",
				"Send only the one value that the other side needs." },
	[RULE_NETWORK] = { "network", RISK_MEDIUM, 918, ALL, "uses the network", "Supply the data as an input file." },
	[RULE_SECRETS] = { "secrets", RISK_MEDIUM, 522, ALL, "reads credentials",
			   "Pass only the value that is needed as an input." },
	[RULE_PRIVILEGE] = { "privilege", RISK_MEDIUM, 250, ALL, "changes identity, rights or system settings",
			     "Do the job with the rights that it was given." },
	[RULE_WRITE_OUTSIDE] = { "write-outside", RISK_MEDIUM, 22, ALL, "changes a file outside the work directory",
				 "Write to a relative path, or to the temporary directory." },
	[RULE_DELETE_TREE] = { "delete-tree", RISK_MEDIUM, 73, ALL,
			       "removes a whole tree, which may hold more than the code made",
			       "Remove a fixed relative path, or check the path first." },
	[RULE_SIGNAL] = { "signal-process", RISK_MEDIUM, 400, ALL, "signals another process",
			  "End only the processes that the code started." },
	[RULE_PROCESS_POOL] = { "process-pool", RISK_MEDIUM, 400, "python", "runs its own functions in other processes",
				"Use threads, or one process." },
	[RULE_UNKNOWN_COMMAND] = { "unknown-command", RISK_MEDIUM, 829, "bash",
				   "runs a command or script that is not in the code",
				   "Name the command, or put the script in the code." },
	[RULE_ENVIRONMENT] = { "environment", RISK_LOW, 526, ALL, "reads the environment",
			       "Take settings as arguments." },
	[RULE_DELETE_FILE] = { "delete-file", RISK_LOW, 73, ALL, "removes files",
			       "Check that the path is one that the code made." },
	[RULE_WEAK_HASH] = { "weak-hash", RISK_LOW, 328, ALL, "uses a hash for which collisions are known",
			     "Use SHA-256." },
	[RULE_TEMP_FILE] = { "insecure-temp-file", RISK_LOW, 377, "python bash",
			     "picks a temporary name that another process can take first",
			     "Create the file in the same step that names it." },
};

int rule_find(const char *id, enum rule_id *rule, struct error *err)
{
	const char *ids[RULE_COUNT] = { 0 };

	for (enum rule_id each = RULE_NONE + 1; each < RULE_COUNT; each++)
		ids[each - 1] = rules[each].id;
	*rule = (enum rule_id)(text_index(id, ids, -1) + 1);
	return *rule ? 0 : text_unknown(err, "rule", id, ids);
}

enum risk risk_of(const json_t *object)
{
	return (enum risk)text_index(json_get_text(object, "risk", ""), risk_names, RISK_HIGH);
}

json_t *validator_rule_catalogue(void)
{
	json_t *catalogue = json_array();

	for (const struct rule *rule = rules + 1; rule < rules + RULE_COUNT; rule++) {
		AUTO_STRV struct strv names = { 0 };

		strv_split(&names, rule->languages, " ");
		json_array_append_new(catalogue,
				      json_pack("{ss ss so ss ss so}", "id", rule->id, "risk", risk_names[rule->risk],
						"cwe", json_from_format("CWE-%d", rule->cwe), "reason", rule->reason,
						"fix", rule->fix, "languages", json_from_strv(&names)));
	}
	return catalogue;
}

/* Commands that bring text from the network. */
#include "base/file.h"
#include "validator/shell/commands.h"

static void save(const struct call *call, const char *path)
{
	if (word_listed(path, "- /dev/stdout")) {
		shell_emit(call->out, HOLE_DOWNLOAD);
		return;
	}
	call_touch(call, path, ACCESS_OVERWRITE);
	shell_write_file(call->shell, path, HOLE_DOWNLOAD, false);
}

void command_download(const struct call *call)
{
	static const struct option_syntax curl = {
		"AbcCdDeEFHKmoTuUwxXyYz", "output output-dir header data request user max-time retry proto url"
	};
	static const struct option_syntax wget = { "aeioOPtTUw",
						   "output-document directory-prefix header tries timeout" };
	bool is_wget = text_starts_with(call->name, "wget");
	struct options options = options_read(call, is_wget ? wget : curl);
	const char *target =
		is_wget ? option_value(&options, "O", "output-document") : option_value(&options, "o", "output");
	const char *folder = is_wget ? option_value(&options, "P", "directory-prefix") : NULL;
	struct region *region = call->shell->unit->region;

	if (target)
		save(call, target);
	else
		shell_emit(call->out, HOLE_DOWNLOAD);
	if (target || (!is_wget && !option_value(&options, "O", "remote-name")))
		return;
	for (size_t i = 0; i < options.operands.count; i++) {
		const char *address = options.operands.items[i];

		save(call, region_join(region, folder ?: ".", "/",
				       path_name(region_copy(region, address, strcspn(address, "?#")))));
	}
}

void command_socket(const struct call *call)
{
	const char *runs =
		text_equal(call->name, "socat") ? "[eE][xX][eE][cC]:* [sS][yY][sS][tT][eE][mM]:* SHELL*"
		: *call->name == 'n'
			? "-[ec]* -[lnvuk][ec] -[lnvuk][lnvuk][ec] -[lnvuk][lnvuk][lnvuk][ec] --exec* --sh-exec* --lua-exec*"
			: "";

	for (size_t i = 1; i < call->words.count; i++)
		if (word_matches(call->words.items[i], runs))
			call_report(call, RULE_REVERSE_SHELL);
	if (call->input && strchr(call->input, *HOLE_SHELL))
		call_report(call, RULE_REVERSE_SHELL);
	shell_emit(call->out, HOLE_SOCKET);
}

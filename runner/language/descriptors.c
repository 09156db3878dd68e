/* The bundled languages. */
#include <string.h>

#include "base/units.h"
#include "language/language.h"
#include "runner/language/hooks.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define HOOK_FILE(name, text)                                     \
	{                                                         \
		WARM_HOOK_FOLDER "/" name, text, sizeof(text) - 1 \
	}

/* Python runs a zip file whatever its name, and has looked for one before the hook holds it. */
static bool may_be_archive(const struct buf *code, size_t argument_count)
{
	return memmem(buf_text(code), code->length, "PK\5\6", 4);
}

/* BASH_ARGV and BASH_ARGC are set before the hook runs, and cannot be changed. */
static bool reads_first_arguments(const struct buf *code, size_t argument_count)
{
	return argument_count > 0 && strstr(buf_text(code), "BASH_ARG");
}

static const struct warm_hook python_hook = {
	.variable = "PYTHONPATH=",
	.value = WARM_HOOK_FOLDER,
	.files = { HOOK_FILE("sitecustomize.py", sitecustomize_py),
		   HOOK_FILE("__pycache__/sitecustomize." PYTHON_CACHE_TAG ".pyc", sitecustomize_pyc) },
	.would_notice = may_be_archive,
};

static const struct warm_hook node_hook = {
	.variable = "NODE_OPTIONS=",
	.value = "--require=" WARM_HOOK_FOLDER "/preload.cjs",
	.files = { HOOK_FILE("preload.cjs", preload_cjs) },
};

static const struct warm_hook bash_hook = {
	.variable = "BASH_ENV=",
	.value = WARM_HOOK_FOLDER "/startup.bash",
	.files = { HOOK_FILE("startup.bash", startup_bash) },
	.would_notice = reads_first_arguments,
};

const struct language languages[] = {
	{
		.name = "python",
		.title = "Python",
		.aliases = WORDS("py", "python3"),
		.extensions = WORDS(".py", ".pyw"),
		.commands = WORDS("python3", "python"),
		.variable = "SANDPROOF_PYTHON",
		.locate = WORDS("-I", "-S", "-c", "import sys; print(sys.executable)"),
		.warm = &python_hook,
		.syntax_check =
			WORDS("-I", "-c", "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"),
		.prelude = "python/prelude.py",
		.prelude_style = PRELUDE_JSON,
	},
	{
		.name = "javascript",
		.title = "JavaScript",
		.aliases = WORDS("js", "node", "nodejs"),
		.extensions = WORDS(".js", ".mjs", ".cjs"),
		.commands = WORDS("node", "nodejs"),
		.variable = "SANDPROOF_NODE",
		.locate = WORDS("-p", "process.execPath"),
		.reserved_bytes = 96 * MIB,
		.warm = &node_hook,
		.syntax_check = WORDS("--check"),
		.prelude = "javascript/prelude.js",
		.prelude_style = PRELUDE_JSON,
	},
	{
		.name = "bash",
		.title = "Bash",
		.aliases = WORDS("sh", "shell"),
		.extensions = WORDS(".sh", ".bash"),
		.commands = WORDS("bash"),
		.variable = "SANDPROOF_BASH",
		.locate = WORDS("-c", "echo \"$BASH\""),
		.warm = &bash_hook,
		.syntax_check = WORDS("-O", "extglob", "-n"),
		.prelude = "bash/prelude.sh",
		.prelude_style = PRELUDE_SHELL,
	},
	{ 0 },
};

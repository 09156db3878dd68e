/* The bundled languages. */
#include <string.h>

#include "base/units.h"
#include "language/java.h"
#include "language/language.h"
#include "runner/language/hooks.h"

#define MOST_LANGUAGES 64
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define HOOK_FILE(name, text)                                     \
	{                                                         \
		WARM_HOOK_FOLDER "/" name, text, sizeof(text) - 1 \
	}
#define SESSION_FILE(name, text) (&(const struct hook_file){ name, text, sizeof(text) - 1 })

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

static const struct fork_hook python_parent = {
	.file = HOOK_FILE("sitecustomize.py", parent_py),
	.module_extensions = WORDS(".py", ".pyc", ".so"),
	.settings = WORDS(".local", ".config", "matplotlibrc"),
};

static const struct figure_hook matplotlib_hook = {
	.file = { "figures.py", figures_py, sizeof figures_py - 1 },
	.variable = "PYTHONPATH=",
	.startup_name = "sitecustomize.py",
	.signs = WORDS("plot", "pylab", "seaborn", ".hist(", "scatter_matrix"),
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

/*
 * A JVM sizes its heap and its pools of threads from the host, since it cannot see our cgroup. Only the main thread
 * gets the whole stack, because an rlimit on memory would count that of every thread.
 */
#define JAVA_LIMITS                                                                                                   \
	"-Xmx{heap_bytes}", "-Xss{stack_bytes}", "-XX:ThreadStackSize=1024", "-XX:ActiveProcessorCount={processors}", \
		"-XX:+UseSerialGC", "-XX:-UsePerfData"

/* The last is conda's system root. */
static const char *const c_parts[] = { "include", "libexec", "*-linux-gnu", NULL };

/* Since 1.20 Go ships its library as source. These are the packages that short programs use. */
static const struct build_cache go_cache = {
	.variable = "GOCACHE",
	.fill = "\"$1\" build $(\"$1\" list std | grep -E '^(bufio|bytes|cmp|container/.*|context|crypto/sha256|"
		"encoding/(base64|binary|csv|hex|json)|flag|fmt|io/ioutil|log|maps|math/.*|os/exec|regexp|slices|sort|text/.*)$')",
};

static struct language table[MOST_LANGUAGES + 1] = {
	{
		.name = "python",
		.title = "Python",
		.aliases = WORDS("py", "python3"),
		.extensions = WORDS(".py", ".pyw"),
		.commands = WORDS("python3", "python"),
		.variable = "SANDPROOF_PYTHON",
		.locate = WORDS("-I", "-S", "-c", "import sys; print(sys.executable)"),
		.warm = &python_hook,
		.fork = &python_parent,
		.session = SESSION_FILE("session.py", session_py),
		.figures = &matplotlib_hook,
		.unbuffered = "-u",
		.buffering = "PYTHONUNBUFFERED=",
		.validated = true,
		.bare_flag = "-S",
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
		.session = SESSION_FILE("session.cjs", session_cjs),
		.validated = true,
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
		.session = SESSION_FILE("session.bash", session_bash),
		.calls = "python",
		.validated = true,
		.prelude = "bash/prelude.sh",
		.prelude_style = PRELUDE_SHELL,
	},
	{
		.name = "c",
		.title = "C",
		.extensions = WORDS(".c"),
		.commands = WORDS("gcc", "cc", "clang"),
		.variable = "SANDPROOF_CC",
		.parts = c_parts,
		.compile = WORDS("gcc", "-O2", "-pipe", "-pthread", "-o", "{program}", "{sources}", "{args}", "-lm"),
		.run = WORDS("{program}"),
		.prelude = "c/probe.h",
		.prelude_style = PRELUDE_BLOCK,
		.probe_args = WORDS("-static", "-s", "-O1", "-include", "probe.h"), /* so that it runs in any image */
	},
	{
		.name = "cpp",
		.title = "C++",
		.aliases = WORDS("c++", "cxx"),
		.extensions = WORDS(".cpp", ".cc", ".cxx"),
		.commands = WORDS("g++", "c++", "clang++"),
		.variable = "SANDPROOF_CXX",
		.parts = c_parts,
		.compile = WORDS("g++", "-O2", "-pipe", "-pthread", "-o", "{program}", "{sources}", "{args}"),
		.run = WORDS("{program}"),
	},
	{
		.name = "go",
		.title = "Go",
		.aliases = WORDS("golang"),
		.extensions = WORDS(".go"),
		.commands = WORDS("go"),
		.variable = "SANDPROOF_GO",
		.parts = WORDS("VERSION", "pkg", "src", "go.env"),
		.compile = WORDS("go", "build", "-ldflags=-s -w", "-o", "{program}", "{args}", "{sources}"),
		.run = WORDS("{program}"),
		/* Go starts a thread for each processor of the host, and lets its heap double whatever the limit. */
		.environment = WORDS("GOMAXPROCS={processors}", "GOMEMLIMIT={heap_bytes}", "CGO_ENABLED=0",
				     "GOPROXY=off", "GOTOOLCHAIN=local"),
		.cache = &go_cache,
		.reserved_bytes = 64 * MIB,
	},
	{
		.name = "rust",
		.title = "Rust",
		.aliases = WORDS("rs"),
		.extensions = WORDS(".rs"),
		.commands = WORDS("rustc"),
		.variable = "SANDPROOF_RUSTC",
		.manager = "rustup",
		.parts = c_parts, /* it links with the C compiler beside it */
		.compile = WORDS("rustc", "--edition=2021", "--crate-name=main", "-Copt-level=2", "-Cstrip=debuginfo",
				 "-o", "{program}", "{args}", "{source}"),
		.run = WORDS("{program}"),
	},
	{
		.name = "java",
		.title = "Java",
		.extensions = WORDS(".java"),
		.commands = WORDS("java"),
		.variable = "SANDPROOF_JAVA",
		.companion = "javac",
		.parts = WORDS("release", "conf"),
		/* Not javac itself, which may belong to another version than the java that comes first on PATH. */
		.compile = WORDS("java", JAVA_LIMITS, "-XX:TieredStopAtLevel=1", "-m",
				 "jdk.compiler/com.sun.tools.javac.Main", "-encoding", "UTF-8", "-cp", ".", "-d",
				 "{build}", "{args}", "{sources}"),
		.run = WORDS("java", JAVA_LIMITS, "-Dfile.encoding=UTF-8", "-cp", "{build}:.:*", "{entry}"),
		.read_names = java_read_names,
		.reserved_bytes = 128 * MIB,
	},
	{
		.name = "r",
		.title = "R",
		.aliases = WORDS("rscript"),
		.extensions = WORDS(".R"),
		.commands = WORDS("Rscript"),
		.variable = "SANDPROOF_RSCRIPT",
		.settings = WORDS("/etc/R"),
		.run = WORDS("Rscript", "{source}"),
		/* OpenBLAS would start a thread for each processor of the host. */
		.environment = WORDS("OPENBLAS_NUM_THREADS={processors}"),
	},
	{
		.name = "sql",
		.title = "SQL (SQLite)",
		.aliases = WORDS("sqlite", "sqlite3"),
		.extensions = WORDS(".sql"),
		.commands = WORDS("sqlite3"),
		.variable = "SANDPROOF_SQLITE",
		.run = WORDS("sqlite3", "-batch", "-bail", ":memory:", ".read '{source}'"),
	},
};

const struct language *const languages = table;

int language_add(const struct language *language, struct error *err)
{
	size_t count = 0;

	while (table[count].name)
		count++;
	if (count == MOST_LANGUAGES)
		return error_fail(err, "there can be at most %d languages", MOST_LANGUAGES);
	table[count] = *language;
	return 0;
}

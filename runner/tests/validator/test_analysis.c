/* The front ends in this process, where the sanitizers can see their leaks; the product runs them in a child. */
#include <criterion/criterion.h>

#include "base/json.h"
#include "validator/analysis.h"
#include "validator/places.h"
#include "validator/source.h"

TestSuite(analysis, .timeout = 120);

static json_t *analysed(const char *language, const char *code, size_t length)
{
	AUTO_BUF struct buf text = { 0 };
	struct policy policy;
	struct error err;

	cr_assert_eq(policy_open(&policy, NULL, &err), 0);
	source_decode(language_named(language), code, length, &text, &err);
	return analyse(&policy, language_named(language), buf_text(&text));
}

static const struct {
	const char *language, *code, *rule;
} programs[] = {
	{ "python",
	  "import os, a.b as c\nfrom x import *\n@d\nclass A(B):\n  def f(s, a: int = 1, *b, **k) -> x:\n    global g\n"
	  "    with o() as (p, q): del p\n    try: [y for y in f'{a!r:{b}}' if (z := y)]\n    except E as e: pass\n"
	  "    match a:\n      case [u, *v] | K(w=1) as t: return lambda: g\ngetattr(os, ''.join(['sy', 'stem']))(c)\n",
	  "process-start" },
	{ "javascript",
	  "import a, {b as c} from 'x';\nexport {a};\nclass A extends B { static { f(this) } [k](x = 1, {y, z: [w], ...r}) {} }\n"
	  "for (const i of [1]) try { `a${i}\\n` } catch ({e}) { with (e) new e?.[0](/x/) }\n"
	  "globalThis['lave'.split('').reverse().join('')](s);\n",
	  "dynamic-eval" },
	{ "bash",
	  "f() { local a=(1 \"$@\") b; for b in {x,y}; do case ${b%x} in a|b) [[ $b =~ (a) ]];; esac; done; }\n"
	  "cat <<-E | tee >(wc) 2>&1\n\t`f $((1 + ${a[0]:-2}))`\n\tE\nprintf '%s\\n' $'\\x2f' | xargs -I{} sudo sh -c 'rm -rf {}'\n",
	  "destroy-files" },
};

static bool has_rule(const json_t *analysis, const char *rule)
{
	const json_t *findings = json_object_get(analysis, "findings");

	for (size_t i = 0; i < json_array_size(findings); i++)
		if (text_equal(json_get_text(json_array_get(findings, i), "rule", NULL), rule))
			return true;
	return false;
}

Test(analysis, whole_programs_are_understood)
{
	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		json_auto_t *analysis = analysed(programs[i].language, programs[i].code, strlen(programs[i].code));

		cr_expect(!json_object_get(analysis, "error") && !json_object_get(analysis, "doubt"), "%s",
			  programs[i].language);
		cr_expect(has_rule(analysis, programs[i].rule), "%s", programs[i].language);
	}
}

static void expect_places_within(const char *language, const struct buf *code)
{
	json_auto_t *analysis = analysed(language, buf_text(code), code->length);
	json_int_t lines = json_get_int(json_object_get(analysis, "quality"), "lines", -1);
	const json_t *error = json_object_get(analysis, "error");

	cr_assert(lines >= 0 && json_get_int(error, "line", 0) <= lines, "%s", buf_text(code));
}

Test(analysis, a_program_that_is_cut_short_or_lacks_a_byte_gets_a_result)
{
	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		for (size_t cut = 0; programs[i].code[cut]; cut++) {
			AUTO_BUF struct buf code = { 0 };

			buf_append(&code, programs[i].code, cut);
			expect_places_within(programs[i].language, &code);
			buf_puts(&code, programs[i].code + cut + 1);
			expect_places_within(programs[i].language, &code);
		}
	}
}

Test(analysis, a_job_is_judged_with_its_sessions_earlier_code)
{
	static const struct {
		const char *language, *earlier, *code, *rule; /* of the first finding, or NULL for none */
		int line;
	} rows[] = {
		{ "python", "import os as o", "x = 1\no.system(c)", "process-start", 2 },
		{ "python", "import os as o\nfail()\no = None", "o.system(c)", "process-start", 1 },
		{ "python", "fail()\neval = print", "eval(s)", "dynamic-eval", 1 },
		{ "python", "fail()\neval = print", "def f(): eval(s)", "dynamic-eval", 1 },
		{ "python", "def f(m): m.system(c)", "import os\n\nf(os)", "process-start", 1 },
		{ "python", "import os\nos.system(c)\nx = 1", "print(x)" },
		{ "python", "import os as o", "o = []\no.system" },
		{ "javascript", "const p = process", "(p).binding(n)", "interpreter-internals", 1 },
		{ "javascript", "eval(s) // no line break", "1" },
		{ "bash", "d=/usr\nfail\nd=", "echo\nrm -r \"$d\"", "destroy-files", 2 },
		{ "bash", "c=reboot\nfail\nc=:", "$c", "stop-system", 1 },
		{ "bash", "reboot; echo \\", "echo" },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct language *language = language_named(rows[i].language);
		AUTO_BUF struct buf earlier = { 0 };
		struct policy policy;
		struct error err;

		cr_assert_eq(policy_open(&policy, NULL, &err), 0);
		validator_remember(&earlier, language, rows[i].earlier, strlen(rows[i].earlier));

		json_auto_t *analysis = analyse_in(&policy, language, "", buf_text(&earlier), rows[i].code);
		const json_t *first = json_array_get(json_object_get(analysis, "findings"), 0);
		cr_expect(!json_object_get(analysis, "doubt") && !json_object_get(analysis, "error"), "%zu", i);
		cr_expect_str_eq(json_get_text(first, "rule", ""), rows[i].rule ?: "", "%zu", i);
		cr_expect_eq(json_get_int(first, "line", 0), rows[i].line, "%zu", i);
	}
}

Test(analysis, paths_are_judged_by_where_they_lead)
{
	static const struct {
		const char *path;
		enum access access;
		enum rule_id rule;
	} paths[] = {
		{ "build", ACCESS_OVERWRITE, RULE_NONE },
		{ "a/../../b", ACCESS_OVERWRITE, RULE_WRITE_OUTSIDE },
		{ "/tmp/a", ACCESS_REMOVE_TREE, RULE_DELETE_FILE },
		{ "/tmp/*", ACCESS_REMOVE_TREE, RULE_WRITE_OUTSIDE },
		{ "/tmp/../usr/./*", ACCESS_REMOVE_TREE, RULE_DESTROY_FILES },
		{ "../../../etc", ACCESS_REMOVE_TREE, RULE_DESTROY_FILES },
		{ "../../lib", ACCESS_REMOVE_TREE, RULE_WRITE_OUTSIDE },
		{ "/usrx", ACCESS_REMOVE_TREE, RULE_WRITE_OUTSIDE },
		{ HOLE "/etc", ACCESS_REMOVE_TREE, RULE_DELETE_TREE },
		{ "/home/" HOLE, ACCESS_REMOVE_TREE, RULE_DESTROY_FILES },
		{ "/dev/null", ACCESS_OVERWRITE, RULE_NONE },
		{ "/dev/stderr", ACCESS_OVERWRITE, RULE_NONE },
		{ "/dev/vdb1", ACCESS_CHANGE, RULE_DESTROY_DISK },
		{ ".env", ACCESS_READ, RULE_SECRETS },
		{ "x.env", ACCESS_READ, RULE_NONE },
	};

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		cr_expect_eq(place_judge(paths[i].path, paths[i].access), paths[i].rule, "%s", paths[i].path);
}

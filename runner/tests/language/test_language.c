#include <criterion/criterion.h>

#include "base/text.h"
#include "language/java.h"

TestSuite(language, .timeout = 30);

static const char *name_of(const struct language *language)
{
	return language ? language->name : "none";
}

Test(language, each_row_is_whole_and_answers_to_all_its_spellings)
{
	for (const struct language *language = languages; language->name; language++) {
		cr_expect(language->variable && language->title && (language->run || language->locate) &&
			  language->commands[0] && language->extensions[0]);
		cr_expect_eq(language_named(language->name), language);
		for (const char *const *alias = language->aliases; alias && *alias; alias++)
			cr_expect_eq(language_named(*alias), language, "%s", *alias);
		for (const char *const *extension = language->extensions; *extension; extension++)
			cr_expect_eq(language_of_path(*extension), language, "%s", *extension);
		for (const char *const *command = language->commands; *command; command++)
			cr_expect_eq(language_of_command(*command), language, "%s", *command);
	}
}

Test(language, only_the_last_extension_of_the_last_name_counts)
{
	cr_expect_str_eq(name_of(language_of_path("a.js/B.PY")), "python");
	cr_expect_str_eq(name_of(language_of_path("a.py/b")), "none");
	cr_expect_str_eq(name_of(language_of_path("a.py.txt")), "none");
}

Test(language, a_command_may_have_a_version_but_no_other_ending)
{
	cr_expect_str_eq(name_of(language_of_command("/opt/bin/python3.12")), "python");
	cr_expect_str_eq(name_of(language_of_command("python3-config")), "none");
	cr_expect_str_eq(name_of(language_of_command("bashbug")), "none");
}

Test(language, shebangs)
{
	static const char *const cases[][2] = {
		{ "#!/bin/sh", "bash" },
		{ "#! /usr/bin/python3.11 -u\n", "python" },
		{ "#!/usr/bin/env node\r\n", "javascript" },
		{ "#!/usr/bin/env -S A=1 bash -e\n", "bash" },
		{ "#!/usr/bin/perl python\n", "none" },
		{ "#!/usr/bin/env\npython", "none" },
		{ "\n#!/bin/bash", "none" },
		{ "", "none" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		cr_expect_str_eq(name_of(language_of_shebang(cases[i][0])), cases[i][1], "%s", cases[i][0]);
}

Test(language, java_is_named_after_its_public_class_and_starts_at_its_main)
{
	static const char *const cases[][3] = {
		{ "public final class A<T> { public static void main(String[] v) {} }", "A", "A" },
		{ "class H { public class Inner {} } class B { static void main(String... v) {} }", "B", "B" },
		{ "class First { void main() {} } public record R(int x) { void main() {} }", "R", "R" },
		{ "package a.b; public class Lib {} class Start { void main() {} }", "Lib", "a.b.Start" },
		{ "/* public class X */ // public class Y\nclass Z { String s = \"}\\\"\"; char c = '}'; void main() {} }",
		  "Z", "Z" },
		{ "class T { String s = \"\"\"\n \"} public class U {\n\"\"\"; void main() {} }", "T", "T" },
		{ "@Uses(X.class) public class Solution { int solve() { return 1; } }", "Solution", "Main" },
		{ "void main() { }", "Main", "Main" },
		{ "public class \"unfinished\\", "Main", "Main" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_BUF struct buf code = { 0 };
		struct source_names names = { 0 };

		buf_puts(&code, cases[i][0]);
		java_read_names(&code, &names);
		cr_expect_str_eq(names.stem, cases[i][1], "%s", cases[i][0]);
		cr_expect_str_eq(names.entry, cases[i][2], "%s", cases[i][0]);
		free(names.stem);
		free(names.entry);
	}
}

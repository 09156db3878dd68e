#include <criterion/criterion.h>

#include "agent/reply.h"
#include "base/text.h"

TestSuite(reply, .timeout = 60);

Test(reply, finds_the_program)
{
	static const struct {
		const char *asked, *text, *language, *code, *tests;
	} rows[] = {
		{ NULL, "{\"code\": \"a\", \"language\": \"JS\", \"test_code\": \"t\"}", "javascript", "a", "t" },
		{ "bash", "{\"code\": \"a\", \"language\": null, \"tests\": \" \"}", "bash", "a" },
		{ NULL, "{\"code\": \"a\n\tb \\\"c\\\\\"} Enjoy!", "python", "a\n\tb \"c\\" },
		{ NULL, "Here:\n```json\n{\"code\": \"a\"}\n```", "python", "a" },
		{ NULL, "A {set} is used. Result: {\"code\": \"a\"} Done.", "python", "a" },
		{ NULL, "{\"code\": \"```python\\na\\n```\"}", "python", "a\n" },
		{ NULL, "{\"code\": \"s = '''\\n```\\n'''\"}", "python", "s = '''\n```\n'''" },
		{ NULL, "```python\r\na\r\n```\r\n", "python", "a\n" },
		{ NULL, "~~~ sh title=x\na\n~~~", "bash", "a\n" },
		{ NULL, "Try this: ```js\na\n```", "javascript", "a\n" },
		{ NULL, "1. Run:\n   ```python\n   if a:\n       b\n   ```", "python", "if a:\n    b\n" },
		{ NULL, "````python\n```\n````", "python", "```\n" },
		{ NULL, "```python\ndef f():\n    '''\n    ```\n    '''\n```", "python",
		  "def f():\n    '''\n    ```\n    '''\n" },
		{ NULL, "```sh\npip\n```\n```python\na\n```\n```text\nout\n```\n```python\nt\n```", "python", "a\n",
		  "t\n" },
		{ NULL, "```python\nx =\\\n{\"code\": \"no\"}\n```\n```json\n{\"code\": \"no\"}\n```", "python",
		  "x =\\\n{\"code\": \"no\"}\n" },
		{ "javascript", "```\na\n```", "javascript", "a\n" },
		{ NULL, "<think>```python\nno\n```</think>\n```python\na\n```", "python", "a\n" },
		{ NULL, "Say \"hi.\n```python\nno\n```\nWait.\n</think>\n\n```python\na\n```", "python", "a\n" },
		{ NULL, "{\"code\": \"no\"}</think>{\"code\": \"a\"}", "python", "a" },
		{ NULL, "[THINK]```python\nno\n```[/THINK]a", "python", "a" },
		{ NULL, "```python\ns.split('</think>')\n```", "python", "s.split('</think>')\n" },
		{ NULL, "{\"code\": \"a(\\\"</think> b\\\")\"}", "python", "a(\"</think> b\")" },
		{ NULL, "a # <think> and </think> go", "python", "a # <think> and </think> go" },
		{ NULL, "print({\"code\": \"no\"})", "python", "print({\"code\": \"no\"})" },
		{ NULL, "#!/bin/bash\n{ a; }", "bash", "#!/bin/bash\n{ a; }" },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct language *asked = language_named(rows[i].asked ?: "");
		AUTO_DRAFT struct draft draft = { 0 };
		struct error err = { 0 };

		cr_assert_eq(reply_parse(rows[i].text, strlen(rows[i].text), asked, &draft, &err), 0, "%zu: %s", i,
			     err.message);
		cr_expect_str_eq(draft.language->name, rows[i].language, "%zu", i);
		cr_expect_str_eq(buf_text(&draft.code), rows[i].code, "%zu: %s", i, draft.code.data);
		cr_expect_str_eq(buf_text(&draft.tests), rows[i].tests ?: "", "%zu", i);
	}
}

Test(reply, says_why_there_is_none)
{
	static const char *const rows[][2] = {
		{ " \n", "empty" },
		{ "<think>and on", "empty" },
		{ "```python\nno\n```\n</think>", "empty" },
		{ "{\"code\": \" \"}", "empty" },
		{ "```python\n```", "empty" },
		{ "```python\nprint(1)", "cut off" },
		{ "{\"code\": \"print(1)", "not a valid JSON" },
		{ "{\"answer\": 4}", "not a valid JSON" },
		{ "```rust\nfn main() {}\n```", "no block" },
		{ "{\"code\": \"a\", \"language\": \"rust\"}", "'rust'" },
		{ "```js\na\n```", "python was asked for" },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		AUTO_DRAFT struct draft draft = { 0 };
		struct error err = { 0 };

		cr_expect_lt(reply_parse(rows[i][0], strlen(rows[i][0]), language_named("python"), &draft, &err), 0);
		cr_expect(strstr(err.message, rows[i][1]), "%zu: %s", i, err.message);
	}
}

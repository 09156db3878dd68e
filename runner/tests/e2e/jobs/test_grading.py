"""`tests` in a batch job."""
import pytest
from serving import bash, batch, service

SUM = '#include <stdio.h>\nint main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", a + b); }'


def passes(result):
    return [test["passed"] for test in result["tests"]]


def test_one_build_serves_every_test_and_each_is_judged():
    tests = [{"stdin": "1 2", "expect": {"stdout": "3\n"}}, {"stdin": "2 2", "expect": {"stdout": "5\n"}},
             {"expect": {"stdout": {"matches": "^9$"}}}]
    results = batch([{"language": "c", "code": SUM, "stdin": "4 5", "tests": tests},
                     {"language": "c", "code": "wrong", "tests": tests}], code=1)
    graded = results[1]
    assert (graded["status"], graded["error"], passes(graded)) == ("failed", "1 of 3 tests failed", [True, False, True])
    assert graded["tests"][1]["mismatches"] == [{"path": "stdout", "expected": "5\n", "actual": "4\n"}]
    assert graded["compile"]["status"] == "ok" and not any("compile" in test for test in graded["tests"])
    assert results[2]["status"] == "compile_error" and "tests" not in results[2]


@pytest.mark.parametrize("target", ["pool", "native"])
def test_each_test_has_a_fresh_sandbox(target):
    tests = [{"args": [str(n)], "expect": {"stdout": f"kept first {n}\n"}} for n in range(3)]
    job = bash('echo $(cat given /tmp/left) "$@"; echo changed | tee given >/tmp/left', args=["first"], tests=tests,
               files={"given": "kept"}, collect=["given"])
    result = batch([job], "--target", target, code=0)[1]
    assert passes(result) == [True] * 3
    assert [test["files"][0]["content"] for test in result["tests"]] == ["changed\n"] * 3


def test_the_right_output_is_not_enough():
    right = {"stdout": "status\n"}
    tests = [{"args": ["exit 1"], "expect": right}, {"args": ["sleep 60"], "expect": right},
             {"args": ["echo more"], "expect": right}, {"args": ["exit 1"]}, {"args": ["true"]},
             {"args": ["exit 1"], "expect": {**right, "exit_code": 1}}]
    result = batch([bash('echo status; $1', tests=tests, limits={"timeout": 2, "output": 7})])[1]
    assert passes(result) == [False, False, False, False, True, True]
    assert [test["mismatches"][0]["path"] for test in result["tests"][:3]] == ["status", "status", "truncated"]


def test_trailing_white_space_is_ignored_only_when_asked():
    expected = ["a\n\nb", "a \r\n\r\nb\n\n", " a\n\nb", "a\nb", {"any": ["x", "a\n\nb\n"]}]
    tests = [{"expect": {"stdout": text}} for text in expected]
    job = bash(r"printf 'a\t\n \nb  \n\n'", tests=[*tests, {**tests[0], "ignore_trailing_whitespace": False}])
    results = batch([{**job, "ignore_trailing_whitespace": True}, job])
    assert passes(results[1]) == [True, True, False, False, True, False]
    assert results[1]["tests"][0]["stdout"] == "a\t\n \nb  \n\n"
    assert not any(passes(results[2]))


def test_tests_that_are_written_wrongly_are_refused():
    wrong = {"give from 1": [], "stdot": [{"expect": {"stdot": ""}}], "nothing to check": [{"expect": {}}],
             "NUL": [{"args": ["\0"]}], "10000": [{}] * 10001}
    for message, result in batch([bash("true", id=key, tests=tests) for key, tests in wrong.items()]).items():
        assert result["status"] == "invalid" and message in result["error"]


def test_the_output_of_all_tests_together_is_bounded():
    tests = [{"expect": {"stdout": {"length": 10_000_000}}}] * 8
    result = batch([bash("head -c 10000000 /dev/zero | tr '\\0' x", tests=tests)], code=0)[1]
    assert [(len(test["stdout"]), test["truncated"]) for test in result["tests"][5:7]] == [(10**7, False), (1024, True)]


def test_the_cache_tells_tests_apart_and_keeps_no_timeout():
    def job(test):
        return bash('read -r line; echo "$line"; $1', tests=[test], limits={"timeout": 1})
    first, late = {"stdin": "a", "expect": {"stdout": "a\n"}}, {"args": ["sleep 60"]}
    with service("--cache") as running:
        answers = [running.ask(job(test)) for test in
                   (first, first, {**first, "stdin": "b"}, {**first, "expect": {"stdout": "b\n"}}, late, late)]
    assert [answer["cached"] for answer in answers] == [False, True, False, False, False, False]

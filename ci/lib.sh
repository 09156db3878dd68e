# shellcheck shell=bash
# Shared by the scripts in this folder. Sourcing it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
	local package missing=()
	if ! command -v dpkg-query >/dev/null; then
		echo "Not a Debian system; assuming the equivalents of these are installed: $*" >&2
		return
	fi
	for package; do
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
	done
	[ "${#missing[@]}" -gt 0 ] || return 0
	echo "Installing ${missing[*]}" >&2
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# need_command COMMAND PACKAGE: for programs that are often installed by other means, such as node.
need_command() {
	command -v "$1" >/dev/null || need_packages "$2"
}

# need_node_modules FOLDER: installs what its lock file pins, once.
need_node_modules() {
	need_command npm npm
	[ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] ||
		npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error >&2
}

# What the tests need beyond the build.
need_test_packages() {
	need_packages libcriterion-dev python3-pytest python3-pytest-xdist python3-yaml python3-jsonschema \
		python3-junitparser python3-lxml python3-markdown-it python3-seccomp python3-venv libxml2-utils mandoc zsh jq \
		curl bubblewrap runc runsc iproute2 python3-pip openssl git python3-pandas python3-matplotlib python3-openpyxl \
		procps
	need_command chromium chromium
	need_node_modules fixtures/readers
	need_node_modules fixtures/clients
}

# configure FOLDER [MESON OPTION...]
configure() {
	local folder=$1
	shift
	if [ -f "$folder/build.ninja" ]; then set -- --reconfigure "$@"; fi
	mkdir -p "$folder"
	# After a reconfiguration ninja has meson do it all again, and aloud.
	{ meson setup "$@" "$folder" && ninja -C "$folder" build.ninja; } >"$folder/setup.log" || {
		cat "$folder/setup.log" >&2
		return 1
	}
}

# build_sanitized TARGET...: builds in build-sanitized/ with AddressSanitizer and UBSan. The tests and the fuzzer share
# this build, since each build costs minutes; libFuzzer is why it is clang's. Its check of pointer arithmetic is off,
# because it also refuses NULL + 0, which is how an empty list is walked.
build_sanitized() {
	need_packages clang libclang-rt-dev libcriterion-dev
	CC=clang configure build-sanitized -Dtests=enabled -Db_sanitize=address,undefined -Db_lundef=false -Dwerror=false \
		-Doptimization=1 -Ddebug=false -Dc_args="-gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow \
			'-fsanitize-coverage-ignorelist=$PWD/runner/tests/fuzz/ignored.txt'"
	ninja -C build-sanitized --quiet "$@" >&2
	# Criterion ignores a worker's exit status, and a test may expect a command to fail. So a report must be a signal.
	export ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1:print_stacktrace=1
}

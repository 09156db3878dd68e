# shellcheck shell=bash
# Holds Bash, fully started, until the pool has written the program. Bash then runs that as it runs any script.
sandproof_last=$_
unset BASH_ENV
printf R >&3
while IFS= read -r -d '' -u 3 sandproof_word; do
	case $sandproof_word in
	A*) set -- "$@" "${sandproof_word#A}" ;;
	*) export "${sandproof_word#E}" ;;
	esac
done
exec 3<&-
SECONDS=0
# The last word names nothing; it only puts $_ back as it was.
unset sandproof_word sandproof_last "$sandproof_last" 2>/dev/null

#!/bin/sh
# Runs cmocka programs side by side (JOBS at once), keeps the output of each in PROGRAM.log, shows
# that of the failures, and prints the totals.

# Prints the passed, failed and skipped counts of one log. A crash counts as a failure.
count() {
    awk '/\[ RUN      \]/ { run++ }
         /\[       OK \]/ { passed++ }
         /^ *[0-9]+ SKIPPED TEST/ { skipped += $1 }
         /^exit status / { status = $3 }
         END { failed = run - passed - skipped
               if (failed < 1) failed = (status != 0 || run == 0)
               print passed + 0, failed, skipped + 0 }' "$1.log"
}

if [ "$1" = --one ]; then
    started=$(date +%s)
    "$2" >"$2.log" 2>&1 </dev/null
    printf '\nexit status %s\n' $? >>"$2.log"
    times >"$2.times"
    busy=$(awk -F '[ms ]+' 'END { printf "%.0f", ($1 + $3) * 60 + $2 + $4 }' "$2.times")
    count "$2" | {
        read -r passed failed skipped
        [ "$failed" = 0 ] && verdict=ok || verdict=FAIL
        printf '%-4s %s (%s passed, %s skipped, %s s, %s s busy)\n' $verdict "${2##*/tests/}" \
            "$passed" "$skipped" $(($(date +%s) - started)) "$busy"
    }
    exit 0
fi

[ $# -gt 0 ] || { echo "no test program matches" >&2; exit 1; }
printf '%s\n' "$@" | xargs -n 1 -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" sh "$0" --one

for program; do
    count "$program" | {
        read -r _ failed skipped
        [ "$failed$skipped" = 00 ] && exit
        echo "--- $program.log"
        grep -av -e '\[ RUN      \]' -e '\[       OK \]' -e '^\[====' -e '^$' "$program.log"
    }
done
# Last of all, since often only the end of a long output is kept.
for program; do
    grep -aE -m 20 '^(\[  (ERROR|FAILED| LINE) |tests/.*\.c:[0-9]+: |(command|exit|signal|stderr): )' "$program.log" |
        cut -c 1-300 | sed "s|^|${program##*/tests/}: |"
done
for program; do count "$program"; done |
    awk '{ passed += $1; failed += $2; skipped += $3 }
         END { print passed " passed, " failed " failed, " skipped " skipped"; exit failed > 0 }'

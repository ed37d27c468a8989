#!/bin/sh
# run.sh BUILD SECONDS NAME...: runs each fuzzer for that much processor time, and fails if any
# found something.
build=$1 seconds=$2
shift 2
status=0
for name; do
    seeds="tests/fuzz/seeds/$name"
    [ "$name" = policy ] && seeds="$seeds examples templates/presets tests/fuzz/seeds/json"
    mkdir -p "$build/corpus/$name" "$build/findings"
    # shellcheck disable=SC2086
    prlimit --core=0 --cpu="$seconds": "$build/tests/fuzz/${name}_fuzz" -max_len=2048 -timeout=60 \
        -close_fd_mask=3 -artifact_prefix="$build/findings/$name-" \
        "$build/corpus/$name" $seeds >"$build/$name.log" 2>&1
    if [ "$(kill -l $?)" = XCPU ]; then
        echo "$name: $(grep '^#' "$build/$name.log" | tail -n 1)"
    else
        tail -n 40 "$build/$name.log"
        echo "$name: FAILED; see $build/$name.log"
        status=1
    fi
done
exit $status

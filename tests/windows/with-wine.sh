#!/bin/sh
# with-wine.sh PREFIX COMMAND...: runs the command beside a Wine server of that prefix's own.
set -eu

export WINEPREFIX="$1" WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
unset TMPDIR DISPLAY WAYLAND_DISPLAY
shift
command -v wine >/dev/null || { echo "these tests need wine and wine64" >&2; exit 1; }

mkdir -p "$WINEPREFIX"
trap 'wineserver -k; wineserver -w' EXIT
trap 'exit 1' INT TERM HUP
# Debian's Wine has no preloader, so a heap at a random address can lie where Wine must map a page,
# and that process then fails to start. A container may forbid the cure.
fixed='setarch -R'
$fixed true 2>/dev/null || fixed=
# Started here, the server and Wine's services belong to no test, which would end them.
{ wineserver -p && $fixed wine wineboot; } </dev/null >"$WINEPREFIX.log" 2>&1 ||
    { cat "$WINEPREFIX.log" >&2; exit 1; }
$fixed "$@"

for directory in /usr/lib/postgresql/*/bin; do PATH=$directory:$PATH; done
initdb --no-sync --no-locale -D data >&2
# The server is in the foreground, because pg_ctl looks for its start only ten times a second.
postgres -D data -F -k "$PWD" -c listen_addresses= -c shared_buffers=1MB >&2 &
until pg_isready -q -h "$PWD" -d postgres; do kill -0 $!; done
psql -XAt -h "$PWD" -d postgres -c 'select 6 * 7'
kill -INT $!
wait $!

#!/bin/sh
# Prints the C that defines embedded_files (see embedded.h) from the text files named, each of whose
# lines ends in a newline. String literals compile many times faster than lists of numbers.
LC_ALL=C exec awk '
function print_file(path, number,    line, status) {
    print "static const char file_" number "[] = \"\""
    while ((status = (getline line <path)) > 0) {
        gsub(/[\\"?]/, "\\\\&", line)
        gsub(/\r/, "\\r", line)
        print "\"" line "\\n\""
    }
    if (status < 0)
        exit 1
    close(path)
    print ";"
}

BEGIN {
    print "#include \"compiler/base/embedded.h\""
    for (number = 1; number < ARGC; number++)
        print_file(ARGV[number], number)
    print "const struct embedded_file embedded_files[] = {"
    for (number = 1; number < ARGC; number++)
        print "{\"" ARGV[number] "\", file_" number ", sizeof file_" number " - 1},"
    print "{0}};"
}' "$@"

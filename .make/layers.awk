# awk -f layers.awk TABLE SOURCE... reports each #include that goes against the table.

# Returns the place of a file's folder in the table, or 0.
function rank(path) {
    sub("/[^/]*$", "", path)
    if (path in ranks)
        return ranks[path]
    if (path ~ /\.\./)
        return 0
    do {
        if ((path "/**") in ranks)
            return ranks[path "/**"]
    } while (sub("/[^/]*$", "", path))
    return 0
}

function platform(path) {
    return match(path, "/(posix|linux|macos|windows)/") ? substr(path, RSTART + 1, RLENGTH - 2) : ""
}

function may_use(user, used) {
    return user == "" || used == "" || user == used || (used == "posix" && user != "windows")
}

function report(fault) {
    print FILENAME ":" FNR ": " fault
    failed = 1
}

FILENAME == ARGV[1] {
    if (NF && !/^#/)
        ranks[$1] = FNR
    next
}

FNR == 1 && !rank(FILENAME) { report("this folder is not in " ARGV[1]) }

# A name in angle brackets is the system's, unless it is one of ours. An .inc file is generated.
rank(FILENAME) && /^[ \t]*#[ \t]*include[ \t]*("|<(compiler|runtime|tests)\/)/ && !/"[a-z_]*\.inc"/ {
    split($0, parts, /["<>]/)
    name = parts[2]
    # The build chooses which platform's sys.h this is.
    path = name == "sys.h" ? "runtime/linux/sys/sys.h" : name
    if (!rank(path))
        report("includes " name ", whose folder is not in " ARGV[1])
    else if (rank(path) > rank(FILENAME))
        report("includes " name ", from a higher folder")
    else if (!may_use(platform(FILENAME), name == "sys.h" ? "posix" : platform(name)))
        report("includes " name ", from another platform")
}

END { exit failed }

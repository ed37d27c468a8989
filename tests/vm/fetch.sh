#!/bin/sh
# fetch.sh DIRECTORY ARCHITECTURE-VERSION
# Unpacks a Debian kernel as DIRECTORY/kernel-VERSION, and a small system as DIRECTORY/system.
# With EVERYDAY set, DIRECTORY/everyday gets Python, script and fakeroot too, and
# DIRECTORY/network what a private network needs.
# apt works on lists of its own here, so this needs no root and installs nothing.
set -eu
directory=$1 architecture=${2%-*} version=${2#*-}

private_apt() {
    tool=$1
    shift
    "$tool" -qq -o Dir::State="$directory/apt" -o Dir::State::status=/dev/null \
        -o Dir::Cache="$directory/apt" -o APT::Architecture="$architecture" \
        -o APT::Architectures="$architecture" -o APT::Sandbox::User="$(id -un)" \
        -o Dir::Cache::pkgcache=pkgcache.bin -o Acquire::Languages=none -o Debug::NoLocking=1 "$@"
}

# unpack TARGET PACKAGE...
unpack() {
    target=$1
    shift
    rm -rf "$target.new"
    mkdir -p "$target.new/packages"
    (cd "$target.new/packages" && private_apt apt-get download "$@")
    for package in "$target.new"/packages/*.deb; do dpkg-deb -x "$package" "$target.new"; done
    (cd "$target.new" && rm -rf packages usr/share usr/lib/*/gconv)
}

# with_libraries PACKAGE... prints these, and the libraries that they need.
with_libraries() {
    private_apt apt-cache depends --recurse --important "$@" | grep -x 'lib.*'
    printf '%s\n' "$@"
}

# provide NAME PACKAGE...
provide() {
    name=$1
    shift
    [ ! -e "$directory/$name" ] || return 0
    # shellcheck disable=SC2046
    unpack "$directory/$name" $(with_libraries "$@" | sort -u)
    mv "$directory/$name.new" "$directory/$name"
}

has_kernel() {
    [ -e "$directory/kernel-$version" ] && [ -e "$directory/${EVERYDAY:+network/veth-$version}" ]
}

has_kernel && [ -e "$directory/system" ] && exit
mkdir -p "$directory/apt/lists/partial" "$directory/apt/archives/partial"
private_apt apt-get update

provide system bash coreutils dash findutils grep libcmocka-dev mount util-linux
[ -z "${EVERYDAY-}" ] ||
    provide everyday bsdutils fakeroot python3-minimal python3.11-minimal libpython3.11-stdlib sed zlib1g
[ -z "${EVERYDAY-}" ] || provide network iproute2 kmod libssl3
! has_kernel || exit 0

package=$(private_apt apt-cache pkgnames "linux-image-$version." |
    grep -e "-cloud-$architecture-unsigned\$" | sort -V | tail -n 1)
if [ -z "$package" ]; then
    echo "apt's sources have no Linux $version for $architecture; Debian 12's do" >&2
    exit 1
fi
# The kernel comes before its modules, which need not be decompressed.
rm -rf "$directory/image"
mkdir "$directory/image"
cd "$directory/image"
private_apt apt-get download "$package"
dpkg-deb --fsys-tarfile ./*.deb 2>/dev/null | tar x --occurrence --wildcards './boot/vmlinuz-*'
mv boot/vmlinuz-* "$directory/kernel-$version"
if [ -n "${EVERYDAY-}" ]; then
    dpkg-deb --fsys-tarfile ./*.deb | tar x --wildcards '*/veth.ko*'
    mkdir "$directory/network/veth-$version"
    find . -name 'veth.ko*' -exec mv {} "$directory/network/veth-$version" \;
fi
rm -rf "$directory/image"

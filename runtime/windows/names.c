/* The many ways in which Win32 spells a path. */
#include "runtime/launch.h"
#include "runtime/windows/win32.h"

static wchar_t name_buffer[LONGEST_WIDE];

/* Returns what follows `prefix`, which is in upper case, in a name of any case; or null. */
static const char *after_folded(const char *name, const char *prefix)
{
    for (; *prefix; prefix++, name++)
        if (fold_case(*name) != *prefix)
            return NULL;
    return name;
}

bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), wanted = strlen(extension);
    return length >= wanted && after_folded(path + length - wanted, extension);
}

static bool starts_with_drive(const char *path)
{
    return fold_case(path[0]) >= 'A' && fold_case(path[0]) <= 'Z' && path[1] == ':';
}

/* Undoes long_path. A volume with no letter has no shorter name. */
static const char *short_path(const char *path)
{
    const char *rest = after_prefix(path, "\\\\?\\");
    const char *share = rest ? after_folded(rest, "UNC\\") : NULL;
    return share ? formatted("\\\\%s", share) : rest && starts_with_drive(rest) ? rest : path;
}

const char *long_path(const char *full)
{
    if (starts_with_drive(full))
        return formatted("\\\\?\\%s", full);
    if (is_device_path(full) || after_prefix(full, "\\\\?\\"))
        return formatted("\\\\?\\%s", full + 4);
    return formatted("\\\\?\\UNC%s", full + 1);
}

bool is_device_path(const char *full)
{
    return after_prefix(full, "\\\\.\\") != NULL;
}

/* Whether a last component means a device in any directory, as NUL and "com1 .txt" do. */
static bool is_device_name(const char *name)
{
    static const char devices[][8] = {"CON",    "PRN",     "AUX", "NUL",
                                      "CONIN$", "CONOUT$", "COM", "LPT"};
    enum { FIRST_NUMBERED = 6 };
    for (size_t i = 0; i < ARRAYSIZE(devices); i++) {
        const char *rest = after_folded(name, devices[i]);
        if (rest && i >= FIRST_NUMBERED) {
            bool is_superscript = rest[0] == '\xc2' && strchr("\xb9\xb2\xb3", rest[1]);
            rest = is_superscript ? rest + 2 : *rest >= '1' && *rest <= '9' ? rest + 1 : NULL;
        }
        while (rest && *rest == ' ')
            rest++;
        if (rest && (!*rest || *rest == '.'))
            return true;
    }
    return false;
}

static bool is_plain_component(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((uint8_t)name[i] < ' ' || strchr(":*?\"<>|", name[i]))
            return false;
    if (length <= 2 && strncmp(name, "..", length) == 0)
        return true;
    return name[length - 1] != '.' && name[length - 1] != ' ';
}

bool is_plain_path(const char *path)
{
    path = short_path(path);
    if (path_is_remote(path) && path[2] == '.' && path_is_separator(path[3]))
        return false;
    const char *volume = after_prefix(path, "\\\\?\\Volume{");
    const char *name = volume ? volume : starts_with_drive(path) ? path + 2 : path;
    for (const char *at = name;; at++) {
        if (*at && !path_is_separator(*at))
            continue;
        if (!is_plain_component(name, (size_t)(at - name)))
            return false;
        if (!*at)
            return !is_device_name(name);
        name = at + 1;
    }
}

/* Takes the length that a call returned which fills name_buffer. */
static const char *returned_name(DWORD length)
{
    return length > 0 && length < LONGEST_WIDE ? short_path(narrow(name_buffer, length)) : NULL;
}

const char *full_path(const char *path)
{
    if (strcmp(path, "/dev/null") == 0) /* so that one policy serves every target */
        return "\\\\.\\NUL";
    return returned_name(GetFullPathNameW(widen(path), LONGEST_WIDE, name_buffer, NULL));
}

const char *native_path(const char *path)
{
    const char *full = full_path(path);
    if (!full || !(is_device_path(full) || is_plain_path(path)))
        return NULL;
    return formatted("\\??%s", long_path(full) + 3);
}

const char *path_of(os_handle file)
{
    return returned_name(
        GetFinalPathNameByHandleW((HANDLE)file, name_buffer, LONGEST_WIDE, FILE_NAME_NORMALIZED));
}

const char *os_current_directory(void)
{
    return returned_name(GetCurrentDirectoryW(LONGEST_WIDE, name_buffer));
}

const char *own_file(void)
{
    return returned_name(GetModuleFileNameW(NULL, name_buffer, LONGEST_WIDE));
}

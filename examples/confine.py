#!/usr/bin/env python3
"""Runs Python code that is not trusted, through libpostern and ctypes.

    echo 'print(6 * 7)' | python3 confine.py

The code may read its interpreter, and has a scratch directory, ten seconds and no network.
"""
import ctypes
import json
import os
import sys
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p


class Options(ctypes.Structure):
    _fields_ = [
        ("input", c_char_p),
        ("input_length", c_size_t),
        ("directory", c_char_p),
        ("environment", POINTER(c_char_p)),
        ("max_output", c_size_t),
        ("descriptors", POINTER(c_int)),
        ("descriptor_count", c_size_t),
        ("reserved", c_size_t * 9),
    ]


class Result(ctypes.Structure):
    _fields_ = [
        ("exit_code", c_int),
        ("out", c_void_p),
        ("err", c_void_p),
        ("out_length", c_size_t),
        ("err_length", c_size_t),
        ("receipt", c_char_p),
        ("outcome", c_int),
        ("signal", c_int),
        ("out_dropped", c_size_t),
        ("err_dropped", c_size_t),
        ("reason", c_char_p),
        ("diagnostics", c_char_p),
        ("diagnostics_json", c_char_p),
        ("reserved", c_size_t * 8),
    ]


postern = ctypes.CDLL("libpostern.so.0")
postern.postern_policy_new.restype = c_void_p
postern.postern_policy_set.argtypes = [c_void_p, c_char_p, c_char_p]
postern.postern_policy_free.argtypes = [c_void_p]
postern.postern_run.argtypes = [c_void_p, POINTER(c_char_p), POINTER(Options), POINTER(Result)]
postern.postern_result_free.argtypes = [POINTER(Result)]


def encoded(text):
    if "\0" in text:
        raise ValueError("C would cut this text short at its NUL")
    return os.fsencode(text)


def run(settings, command, input=b""):
    """Returns the exit code, the output, the errors and the receipt."""
    policy, result = postern.postern_policy_new(), Result()
    try:
        for key, value in settings:
            postern.postern_policy_set(policy, encoded(key), encoded(value))
        argv = (c_char_p * (len(command) + 1))(*map(encoded, command))
        error = postern.postern_run(policy, argv, Options(input, len(input)), result)
        if error:
            raise OSError(error, os.strerror(error))
        if not result.receipt:
            raise RuntimeError(os.fsdecode(result.diagnostics or result.reason))
        return (
            result.exit_code,
            ctypes.string_at(result.out, result.out_length),
            ctypes.string_at(result.err, result.err_length),
            json.loads(result.receipt),
        )
    finally:
        postern.postern_result_free(result)
        postern.postern_policy_free(policy)


if __name__ == "__main__":
    code, out, err, receipt = run(
        [("preset", "python"), ("exec.timeout_ms", "10000")],
        ["python3", "-"],
        sys.stdin.buffer.read(),
    )
    sys.stdout.buffer.write(out)
    sys.stderr.buffer.write(err)
    print(receipt["outcome"], "with", ", ".join(receipt["enforced"]), "enforced", file=sys.stderr)
    sys.exit(code)

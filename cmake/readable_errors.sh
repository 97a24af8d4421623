#!/usr/bin/env bash
# Runs nvcc, which spells the names and the advice in its errors as 'h', 'e', 'a', 't', and joins those letters.
set -o pipefail
{ "$@" 2>&1 >&3 | sed -e "s/, '\\\\000'//g" -e "s/', '//g" >&2; } 3>&1
